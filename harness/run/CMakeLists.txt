find_package(benchmark 1.7 REQUIRED)

pairbench_library(run)
target_link_libraries(pairbench_run PUBLIC pairbench::verify pairbench::health benchmark::benchmark)
