find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

pairbench_library(datasets_io)
target_compile_definitions(pairbench_datasets_io PRIVATE PAIRBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(pairbench_datasets_io PUBLIC pairbench::datasets_model PRIVATE HDF5::HDF5)
