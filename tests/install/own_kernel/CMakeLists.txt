cmake_minimum_required(VERSION 3.22)
project(own_kernel LANGUAGES CXX)

find_package(pairbench 0.1 REQUIRED COMPONENTS engine)

add_executable(own_kernel own_kernel.cpp)
target_link_libraries(own_kernel PRIVATE pairbench::engine)
