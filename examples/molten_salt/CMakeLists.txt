# A C project of its own, built against an installed pairbench.
cmake_minimum_required(VERSION 3.22)
project(molten_salt LANGUAGES C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

find_package(pairbench 0.1 REQUIRED COMPONENTS c)

option(USE_OPENCL "Integrate with OpenCL instead of CUDA" OFF)
if(USE_OPENCL)
  find_package(OpenCL REQUIRED)
  add_executable(molten_salt molten_salt.c integrator_opencl.c)
  target_link_libraries(molten_salt PRIVATE OpenCL::OpenCL)
else()
  enable_language(CUDA)
  add_executable(molten_salt molten_salt.c integrator_cuda.cu)
endif()
target_link_libraries(molten_salt PRIVATE pairbench::c m)
