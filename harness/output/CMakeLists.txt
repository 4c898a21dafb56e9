find_package(nlohmann_json 3.10 REQUIRED)

pairbench_library(output)
target_link_libraries(pairbench_output PUBLIC pairbench::reports_io
                      PRIVATE pairbench::datasets nlohmann_json::nlohmann_json)
