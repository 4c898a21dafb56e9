pairbench_tests(harness pairbench::run pairbench::reference pairbench::device_doubles pairbench::test_support
                OpenMP::OpenMP_CXX)
add_subdirectory(commands)
