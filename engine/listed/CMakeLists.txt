# Stages over explicit lists of pairs: scaled 1-4 pairs, and the PME corrections of distant excluded pairs.
pairbench_library(listed)
target_link_libraries(pairbench_listed PUBLIC pairbench::runtime)
pairbench_embed(pairbench_listed getListedPairsSource kernels/listed_pairs.h)
pairbench_embed(pairbench_listed getOneFourSource kernels/one_four.h)
pairbench_embed(pairbench_listed getExclusionCorrectionSource kernels/exclusion_correction.h)
