pairbench_library(health)
target_link_libraries(pairbench_health PUBLIC pairbench::device pairbench::reports PRIVATE ${CMAKE_DL_LIBS})
