# Tables, as terminal text and as Markdown.
pairbench_library(reports_text)
target_link_libraries(pairbench_reports_text PUBLIC pairbench::reports_analysis)
