# Verdicts, baselines and comparisons.
pairbench_library(reports_analysis)
target_link_libraries(pairbench_reports_analysis PUBLIC pairbench::reports_record)
