# Each directory includes only those before it.
foreach(directory record analysis text html io)
  add_subdirectory(${directory})
endforeach()

add_library(pairbench_reports INTERFACE)
add_library(pairbench::reports ALIAS pairbench_reports)
target_link_libraries(pairbench_reports INTERFACE pairbench::reports_io)
