add_subdirectory(doubles)
pairbench_tests(device pairbench::device_doubles pairbench::datasets pairbench::domain pairbench::reference
                pairbench::test_support)
target_compile_definitions(device_tests PRIVATE PAIRBENCH_REQUIRE_CUDA=$<BOOL:${PAIRBENCH_REQUIRE_CUDA}>)

# Compiles the kernels for AMD GPUs.
find_program(PAIRBENCH_CLANG clang-22)
find_path(PAIRBENCH_AMDGPU_BITCODE ockl.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm PATH_SUFFIXES amdgcn/bitcode)
target_compile_definitions(device_tests PRIVATE PAIRBENCH_AMDGPU_BITCODE="${PAIRBENCH_AMDGPU_BITCODE}"
  PAIRBENCH_AMDGPU_CLANG="$<$<AND:$<BOOL:${PAIRBENCH_CLANG}>,$<BOOL:${PAIRBENCH_AMDGPU_BITCODE}>>:${PAIRBENCH_CLANG}>")

get_target_property(has_cuda pairbench_device_cuda PAIRBENCH_HAS_CUDA)
if(has_cuda)
  target_include_directories(device_tests SYSTEM PRIVATE ${PAIRBENCH_CUDA_INCLUDE_DIR})
  add_subdirectory(mock_cuda)
  add_subdirectory(cuda)
endif()

pairbench_intel_opencl_test(device "Devices/Conformance.*:*/PortableGpuKernels.*")
