pairbench_tests(reports pairbench::reports)
set_target_properties(reports_tests PROPERTIES UNITY_BUILD ON)
pairbench_python_tests(report_commands)
