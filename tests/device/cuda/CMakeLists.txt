pairbench_tests(cuda pairbench::engine pairbench::test_support ${CMAKE_DL_LIBS})
target_include_directories(cuda_tests SYSTEM PRIVATE ${PAIRBENCH_CUDA_INCLUDE_DIR})

add_dependencies(cuda_tests mock_cuda_driver)
add_test(NAME cuda_mock_driver COMMAND cuda_tests)
set_tests_properties(cuda_mock_driver PROPERTIES ENVIRONMENT PAIRBENCH_MOCK_CUDA=1 ENVIRONMENT_MODIFICATION
                     LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:mock_cuda_driver>)
