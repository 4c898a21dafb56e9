pairbench_tests(accept pairbench::accept pairbench::device_doubles pairbench::test_support)
pairbench_python_tests(kernel_revision)
