find_package(Eigen3 3.3 REQUIRED NO_MODULE)

# Shares only the input types with the engine, so that it is an independent check.
pairbench_library(reference)
target_link_libraries(pairbench_reference PUBLIC pairbench::model
                      PRIVATE OpenMP::OpenMP_CXX $<BUILD_INTERFACE:Eigen3::Eigen>)
pairbench_install_headers(reference ewald.h external_forces.h judge.h reference.h verdict.h)
# These options let the pair loops and their sums vectorise. The input is validated, so no NaN occurs.
set_source_files_properties(pair_batch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
  "-O3;-fno-math-errno;-fno-trapping-math;-fno-signed-zeros;-fassociative-math;-ffinite-math-only")
