# Inputs and a brute-force sum for the tests of the reference and of the engine.
pairbench_library(test_cases)
target_link_libraries(pairbench_test_cases PUBLIC pairbench::datasets)
