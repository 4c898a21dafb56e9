find_package(pugixml REQUIRED)

pairbench_library(import_openmm)
target_link_libraries(pairbench_import_openmm PUBLIC pairbench::import_common PRIVATE pugixml::pugixml)
