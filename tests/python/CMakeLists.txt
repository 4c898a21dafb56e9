pairbench_python_tests(python)
set_tests_properties(python PROPERTIES ENVIRONMENT_MODIFICATION
                     PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
if(NOT PAIRBENCH_PYTHON)
  set_tests_properties(python PROPERTIES DISABLED ON)
endif()
