# Programs that were written for release 0.1 must still build against the installed package.
cmake_minimum_required(VERSION 3.22)
project(release_compatibility LANGUAGES CXX)

find_package(pairbench 0.1 REQUIRED)

# Includes every header that the release documented, and every installed header, which may include no other.
get_target_property(include_directory pairbench::engine INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE ${include_directory} ${include_directory}/*.h)
list(FILTER headers EXCLUDE REGEX "/kernels/") # device code
list(APPEND headers engine/atom_set.h engine/engine.h engine/list_schedule.h engine/timeline.h
     engine/device/device.h engine/device/discovery.h
     engine/model/errors.h engine/model/system.h engine/model/validate.h
     reference/judge.h reference/reference.h reference/verdict.h)
list(TRANSFORM headers REPLACE "(.+)" "#include <\\1>\n")
file(WRITE ${PROJECT_BINARY_DIR}/headers.cpp ${headers})

# step_loop.cc is the release's example, byte for byte. Never edit it; its extension excludes it from the linters.
add_executable(step_loop step_loop.cc ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(step_loop PRIVATE pairbench::engine pairbench::reference)
