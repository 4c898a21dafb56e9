pairbench_tests(engine pairbench::domain pairbench::nonbonded pairbench::datasets pairbench::reference
                pairbench::device_doubles pairbench::test_support OpenMP::OpenMP_CXX)
