# The HTML report and its SVG charts.
pairbench_library(reports_html)
pairbench_embed(pairbench_reports_html pageStyle page.css)
target_link_libraries(pairbench_reports_html PUBLIC pairbench::reports_text)
