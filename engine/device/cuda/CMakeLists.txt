# The driver and NVRTC are loaded at run time, so the build needs only their headers.
option(PAIRBENCH_CUDA "Build the CUDA back end if the Toolkit's headers are found" ON)
option(PAIRBENCH_REQUIRE_CUDA "Fail the build without the CUDA headers, and the tests without NVRTC" OFF)
find_program(PAIRBENCH_NVCC nvcc)
get_filename_component(nvcc_directory "${PAIRBENCH_NVCC}" DIRECTORY)
find_path(PAIRBENCH_CUDA_INCLUDE_DIR nvrtc.h
          HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX
          PATHS ${nvcc_directory}/.. /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
set(cuda_version 0)
if(PAIRBENCH_CUDA AND EXISTS ${PAIRBENCH_CUDA_INCLUDE_DIR}/cuda.h)
  file(STRINGS ${PAIRBENCH_CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
endif()

if(cuda_version GREATER_EQUAL 12000)
  message(STATUS "CUDA back end: headers in ${PAIRBENCH_CUDA_INCLUDE_DIR}")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/disabled.cpp)
  pairbench_library(device_cuda ${sources})
  target_include_directories(pairbench_device_cuda SYSTEM PRIVATE ${PAIRBENCH_CUDA_INCLUDE_DIR})
  set_target_properties(pairbench_device_cuda PROPERTIES PAIRBENCH_HAS_CUDA ON)
else()
  string(CONCAT advice "Install CUDA Toolkit 12 or 13 (https://developer.nvidia.com/cuda-downloads) "
         "or conda-forge's cuda-nvrtc-dev and cuda-cudart-dev, and build again with -DPAIRBENCH_CUDA=ON.")
  if(PAIRBENCH_REQUIRE_CUDA)
    message(FATAL_ERROR "PAIRBENCH_REQUIRE_CUDA is ON, but the CUDA back end cannot be built. ${advice}")
  endif()
  message(NOTICE "Building without the CUDA back end. ${advice}")
  pairbench_library(device_cuda disabled.cpp)
  set_source_files_properties(disabled.cpp PROPERTIES COMPILE_DEFINITIONS "CUDA_ADVICE=\"${advice}\"")
endif()
target_link_libraries(pairbench_device_cuda PRIVATE pairbench::device ${CMAKE_DL_LIBS})
