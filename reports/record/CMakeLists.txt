# The result record, its keys and its display strings.
pairbench_library(reports_record)
target_compile_definitions(pairbench_reports_record PRIVATE PAIRBENCH_VERSION="${PROJECT_VERSION}")
