find_package(CLI11 REQUIRED)

file(GLOB commands CONFIGURE_DEPENDS *.cpp)
add_executable(pairbench ${commands})
# CLI11 is slow to compile, so the commands always form one translation unit.
set_target_properties(pairbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD ON)
target_compile_definitions(pairbench PRIVATE PAIRBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(pairbench PRIVATE pairbench::run pairbench::accept pairbench::tools CLI11::CLI11 fmt::fmt)
