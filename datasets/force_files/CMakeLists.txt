pairbench_library(force_files)
target_link_libraries(pairbench_force_files PUBLIC pairbench::import_amber pairbench::datasets)
