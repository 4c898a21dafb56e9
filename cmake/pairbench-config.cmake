# Defines pairbench::c, the shared library of the C interface. In a project that has enabled C++, it also defines
# pairbench::engine and pairbench::reference, unless `c` is the only component that was requested.
include(${CMAKE_CURRENT_LIST_DIR}/pairbench-c-targets.cmake)

if(CMAKE_CXX_COMPILER_LOADED AND NOT "${pairbench_FIND_COMPONENTS}" STREQUAL "c")
  # These libraries are static, so their dependencies are needed too.
  include(CMakeFindDependencyMacro)
  find_dependency(fmt)
  find_dependency(OpenCL)
  find_dependency(OpenMP COMPONENTS CXX)
  find_dependency(Threads)
  include(${CMAKE_CURRENT_LIST_DIR}/pairbench-targets.cmake)
endif()

foreach(_pairbench_component IN LISTS pairbench_FIND_COMPONENTS)
  if(pairbench_FIND_REQUIRED_${_pairbench_component} AND NOT TARGET pairbench::${_pairbench_component})
    set(pairbench_FOUND FALSE)
    set(pairbench_NOT_FOUND_MESSAGE
        "There is no component ${_pairbench_component}: there are c and, with C++ enabled, engine and reference")
  endif()
endforeach()
