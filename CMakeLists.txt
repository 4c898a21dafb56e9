cmake_minimum_required(VERSION 3.22)
project(pairbench VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "GPU engine and benchmark for nonbonded forces")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(PAIRBENCH_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${PAIRBENCH_WERROR}>:-Werror>)

# GCC treats the sources of a unity build as headers, in which types may not use an anonymous namespace.
add_compile_options($<$<AND:$<BOOL:${CMAKE_UNITY_BUILD}>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wno-subobject-linkage>)

include(CTest)
include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

foreach(directory support engine reference datasets datasets/import reports harness capi)
  add_subdirectory(${directory})
endforeach()
option(PAIRBENCH_PYTHON "Build the Python package, which needs nanobind" OFF)
if(PAIRBENCH_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD) # a wheel has no microbenchmarks, and so needs no Google Benchmark
  add_subdirectory(benchmarks)
endif()
include(cmake/Install.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
