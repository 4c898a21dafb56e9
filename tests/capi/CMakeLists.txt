pairbench_tests(capi pairbench::c pairbench::engine pairbench::datasets pairbench::reference pairbench::test_support)

add_test(NAME capi_exports
         COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:pairbench_c>
                 -DHEADER=${PROJECT_SOURCE_DIR}/capi/pairbench.h -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)
