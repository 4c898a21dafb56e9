find_package(Threads REQUIRED)

add_subdirectory(health)

pairbench_library(accept)
pairbench_embed(pairbench_accept acceptKernels kernels.h)
target_link_libraries(pairbench_accept PUBLIC pairbench::verify pairbench::health pairbench::output
                      PRIVATE Threads::Threads)
