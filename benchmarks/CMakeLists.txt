find_package(benchmark 1.7 REQUIRED)

add_executable(pairbench_benchmarks benchmarks.cpp)
set_target_properties(pairbench_benchmarks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(pairbench_benchmarks PRIVATE pairbench::run pairbench::reference benchmark::benchmark fmt::fmt)

# For compare_gromacs.py.
find_path(PAIRBENCH_CUPTI_INCLUDE_DIR cupti.h HINTS ${PAIRBENCH_CUDA_INCLUDE_DIR}
          PATH_SUFFIXES ../extras/CUPTI/include)
find_library(PAIRBENCH_CUPTI_LIBRARY cupti HINTS ${PAIRBENCH_CUPTI_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)
get_target_property(has_cuda pairbench_device_cuda PAIRBENCH_HAS_CUDA)
if(has_cuda AND PAIRBENCH_CUPTI_INCLUDE_DIR AND PAIRBENCH_CUPTI_LIBRARY)
  add_library(pairbench_kernel_trace MODULE kernel_trace.cpp)
  set_target_properties(pairbench_kernel_trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(pairbench_kernel_trace SYSTEM PRIVATE ${PAIRBENCH_CUPTI_INCLUDE_DIR}
                             ${PAIRBENCH_CUDA_INCLUDE_DIR})
  target_link_libraries(pairbench_kernel_trace PRIVATE ${PAIRBENCH_CUPTI_LIBRARY})
endif()
