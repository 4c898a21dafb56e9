pairbench_tests(verify pairbench::verify pairbench::test_cases pairbench::test_support OpenMP::OpenMP_CXX)
pairbench_python_tests(verify_commands)
set_tests_properties(verify PROPERTIES COST 100)  # the longest suite, so start it first
