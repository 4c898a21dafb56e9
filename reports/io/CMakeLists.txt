# File formats: JSON, CSV, JUnit, traces and host files.
find_package(nlohmann_json 3.10 REQUIRED)

pairbench_library(reports_io)
target_link_libraries(pairbench_reports_io PUBLIC pairbench::reports_html
                      PRIVATE nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
