find_package(netCDF REQUIRED)

pairbench_library(import_amber)
target_link_libraries(pairbench_import_amber PUBLIC pairbench::import_common PRIVATE netCDF::netcdf)
