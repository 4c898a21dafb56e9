pairbench_library(common)
target_link_libraries(pairbench_common PUBLIC pairbench::domain)

option(PAIRBENCH_MPI "Use MPI if it is installed" ON)
if(PAIRBENCH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  target_link_libraries(pairbench_common PRIVATE MPI::MPI_CXX)
  target_compile_definitions(pairbench_common PRIVATE PAIRBENCH_HAVE_MPI)
  # Tests skip their multi-rank cases unless this is defined.
  target_compile_definitions(pairbench_common INTERFACE PAIRBENCH_BUILT_WITH_MPI)
endif()
