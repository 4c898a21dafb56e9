# Plain input and output values, options and box geometry: all that the engine and the reference share.
pairbench_library(model)
target_link_libraries(pairbench_model PRIVATE OpenMP::OpenMP_CXX)
pairbench_install_headers(model atom_set.h energies.h errors.h options.h pme_grid.h system.h terms.h validate.h
                          virtual_site.h)
