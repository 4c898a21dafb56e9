foreach(directory common gromacs amber openmm lammps)
  add_subdirectory(${directory})
endforeach()

find_package(pugixml REQUIRED)
find_package(chemfiles 0.10 QUIET)

pairbench_library(import)
target_link_libraries(pairbench_import
                      PUBLIC pairbench::datasets_io pairbench::import_gromacs pairbench::import_amber
                             pairbench::import_openmm pairbench::import_lammps
                      PRIVATE pugixml::pugixml)
if(chemfiles_FOUND)
  target_link_libraries(pairbench_import PRIVATE chemfiles)
  set_source_files_properties(chemfiles_reader.cpp PROPERTIES COMPILE_DEFINITIONS PAIRBENCH_CHEMFILES)
else()
  message(STATUS "No chemfiles: import will not read XTC, TRR or DCD files. conda-forge has it as chemfiles-lib.")
endif()
