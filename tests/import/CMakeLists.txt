pairbench_tests(import pairbench::import pairbench::force_files pairbench::reference pairbench::test_support)
add_dependencies(import_tests pairbench)
