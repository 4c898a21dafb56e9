# Domain decomposition: several engines that compute one system.
pairbench_library(domain)
target_link_libraries(pairbench_domain PUBLIC pairbench::engine
                      PRIVATE pairbench::nonbonded pairbench::listed pairbench::pme)
pairbench_embed(pairbench_domain getDomainLayoutSource kernels/layout.h)
pairbench_embed(pairbench_domain getSelectionSource kernels/selection.h)
pairbench_embed(pairbench_domain getRepartitionSource kernels/repartition.h)
pairbench_embed(pairbench_domain getExchangeSource kernels/exchange.h)
pairbench_install_headers(domain communicator.h domain_set.h transport.h)
