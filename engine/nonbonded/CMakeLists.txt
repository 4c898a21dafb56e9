# The short-range pair potential and its force kernel.
pairbench_library(nonbonded)
target_link_libraries(pairbench_nonbonded PUBLIC pairbench::pairlist)
target_compile_options(pairbench_nonbonded PRIVATE -fno-math-errno)

pairbench_embed(pairbench_nonbonded getPotentialLayoutSource kernels/layout.h)
pairbench_embed(pairbench_nonbonded getPotentialSource kernels/potential.h)
pairbench_embed(pairbench_nonbonded getPairSource kernels/pair.h)
pairbench_embed(pairbench_nonbonded getForceSource kernels/force.h)
