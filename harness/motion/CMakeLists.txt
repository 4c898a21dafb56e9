# Synthetic motion, which replaces an integrator.
pairbench_library(motion)
pairbench_embed(pairbench_motion getJitterSource jitter.h)
pairbench_embed(pairbench_motion getMotionKernelSource motion_kernel.h)
target_link_libraries(pairbench_motion PUBLIC pairbench::runtime pairbench::datasets PRIVATE OpenMP::OpenMP_CXX)
