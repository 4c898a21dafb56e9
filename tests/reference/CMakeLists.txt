find_package(HDF5 REQUIRED COMPONENTS C)
pairbench_tests(reference pairbench::reference pairbench::test_cases HDF5::HDF5 OpenMP::OpenMP_CXX)
