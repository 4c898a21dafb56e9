foreach(directory model device runtime pairlist nonbonded listed pme halo)
  add_subdirectory(${directory})
endforeach()

# The public interface, and the schedule of a step.
pairbench_library(engine)
target_link_libraries(pairbench_engine PUBLIC pairbench::runtime
                      PRIVATE pairbench::nonbonded pairbench::listed pairbench::pme pairbench::halo
                              OpenMP::OpenMP_CXX)
pairbench_embed(pairbench_engine getReduceSource kernels/reduce.h)
pairbench_embed(pairbench_engine getTransferSource kernels/transfer.h)
pairbench_install_headers(engine atom_set.h engine.h force_calculator.h list_schedule.h step_controller.h timeline.h
                          vector_layout.h)

add_subdirectory(domain)
