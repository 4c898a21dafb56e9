# The commands that compute no forces.
pairbench_library(tools)
target_link_libraries(pairbench_tools PUBLIC pairbench::verify pairbench::import)
