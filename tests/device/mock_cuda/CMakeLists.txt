add_library(mock_cuda_driver SHARED mock_driver.cpp)
target_include_directories(mock_cuda_driver SYSTEM PRIVATE ${PAIRBENCH_CUDA_INCLUDE_DIR})
set_target_properties(mock_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
