# Drives a whole system through the steps of a motion, on engines or on the CPU reference.
pairbench_library(stepper)
target_link_libraries(pairbench_stepper PUBLIC pairbench::domain pairbench::motion pairbench::common
                      PRIVATE pairbench::reference OpenMP::OpenMP_CXX)
