# The contents of system and forces files as plain values, shared by the readers, the loader and the importers.
pairbench_library(datasets_model)
target_link_libraries(pairbench_datasets_model PUBLIC pairbench::model)
