# A project of its own, built against an installed pairbench.
cmake_minimum_required(VERSION 3.22)
project(step_loop LANGUAGES CXX)

find_package(pairbench 0.1 REQUIRED)

add_executable(step_loop step_loop.cpp)
target_link_libraries(step_loop PRIVATE pairbench::engine pairbench::reference)
