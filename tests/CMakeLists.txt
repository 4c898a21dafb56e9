find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# pairbench_tests(name library...): one test program, <name>_tests, from the current directory's .cpp files.
function(pairbench_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} fmt::fmt GTest::gmock GTest::gtest_main)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name}_tests PRIVATE -O0)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  # Tests find their data from the repository root, and the program beside their own binary.
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

set(PAIRBENCH_INTEL_OPENCL "" CACHE FILEPATH "Intel's CPU OpenCL runtime (libintelocl.so), for a second test run")

# pairbench_intel_opencl_test(name filter): also runs the matching tests of <name>_tests on Intel's runtime.
function(pairbench_intel_opencl_test name filter)
  add_test(NAME ${name}_intel_opencl COMMAND ${name}_tests --gtest_filter=${filter}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # The first variable is for the ocl-icd loader, and the second for Khronos's.
  set(loader "OCL_ICD_VENDORS=${PAIRBENCH_INTEL_OPENCL};OCL_ICD_FILENAMES=${PAIRBENCH_INTEL_OPENCL}")
  set_tests_properties(${name}_intel_opencl PROPERTIES ENVIRONMENT "${loader};PAIRBENCH_TEST_DEVICES=opencl")
  if(NOT PAIRBENCH_INTEL_OPENCL)
    set_tests_properties(${name}_intel_opencl PROPERTIES DISABLED ON)
  endif()
endfunction()

# pairbench_python_tests(name): the current directory's test_*.py, which find the program in $PAIRBENCH.
function(pairbench_python_tests name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "PAIRBENCH=${PROJECT_BINARY_DIR}/pairbench;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(directory ${suite} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
