pairbench_library(verify)
target_link_libraries(pairbench_verify PUBLIC pairbench::common pairbench::datasets pairbench::reference
                      pairbench::force_files pairbench::output pairbench::stepper)
