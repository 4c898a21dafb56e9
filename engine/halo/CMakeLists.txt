# Packing of the home atoms that other domains import.
pairbench_library(halo)
target_link_libraries(pairbench_halo PUBLIC pairbench::runtime PRIVATE OpenMP::OpenMP_CXX)
pairbench_embed(pairbench_halo getHaloSource kernels/halo.h)
