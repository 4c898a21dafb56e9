pairbench_tests(pme pairbench::pme pairbench::reference pairbench::test_cases pairbench::test_support
                pairbench::device_doubles)
pairbench_intel_opencl_test(pme "PmeStage.SumsDoNotOverflow*")
