# The Python package: an extension module over the C interface, and the modules in pairbench/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings and linters do not apply to nanobind's own sources.
get_directory_property(warning_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(pairbench_python NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(pairbench_python PRIVATE ${warning_options})
target_include_directories(pairbench_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pairbench_python PRIVATE pairbench::c)

# With PYTHONPATH=build/python, the package can be imported from the build tree.
set(package_directory ${PROJECT_BINARY_DIR}/python/pairbench)
set_target_properties(pairbench_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory}
                      INSTALL_RPATH $ORIGIN EXPORT_COMPILE_COMMANDS ON)
if(SKBUILD)
  install(TARGETS pairbench_python pairbench_c DESTINATION pairbench COMPONENT wheel)
  install(TARGETS pairbench DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/baselines DESTINATION ${SKBUILD_DATA_DIR}/share/pairbench COMPONENT wheel
          OPTIONAL)
else()
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pairbench pairbench/*.py*
       pairbench/py.typed)
  file(MAKE_DIRECTORY ${package_directory})
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pairbench/${module} ${package_directory}/${module} SYMBOLIC)
  endforeach()
endif()
