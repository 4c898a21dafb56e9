pairbench_tests(datasets pairbench::datasets pairbench::reference pairbench::test_support)
pairbench_python_tests(dataset_files)
