# What every stage uses: typed arrays, launches, named streams, timers and the kernel prelude.
pairbench_library(runtime)
target_link_libraries(pairbench_runtime PUBLIC pairbench::model pairbench::device)
if(PAIRBENCH_CUDA AND PAIRBENCH_CUDA_INCLUDE_DIR)
  target_include_directories(pairbench_runtime SYSTEM PRIVATE ${PAIRBENCH_CUDA_INCLUDE_DIR})  # for NVTX
endif()
pairbench_embed(pairbench_runtime getKernelPrelude kernels/prelude.h)
pairbench_install_headers(runtime kernel_source.h kernels/prelude.h locality.h timeline.h)
