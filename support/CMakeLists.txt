# General-purpose code with no dependency on molecular dynamics.
pairbench_library(support)
pairbench_install_headers(support errors.h)
