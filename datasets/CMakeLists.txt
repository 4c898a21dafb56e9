add_subdirectory(model)
add_subdirectory(io)
add_subdirectory(force_files)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

pairbench_library(datasets)
target_include_directories(pairbench_datasets SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(pairbench_datasets PUBLIC pairbench::datasets_io PRIVATE OpenMP::OpenMP_CXX)
pairbench_embed(pairbench_datasets waterSystem systems/water-trajectory.h5)
pairbench_embed(pairbench_datasets peptideSystem systems/peptide.h5)
pairbench_embed(pairbench_datasets argonSystem systems/argon.h5)
