# Text parsing and the intermediate types that all readers share.
pairbench_library(import_common)
target_link_libraries(pairbench_import_common PUBLIC pairbench::datasets_model)
