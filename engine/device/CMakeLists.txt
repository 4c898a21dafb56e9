find_package(Threads REQUIRED)

add_subdirectory(cuda)
add_subdirectory(opencl)

# The back ends implement this directory's interface, and discovery.cpp opens them, so the links are mutual.
pairbench_library(device)
target_link_libraries(pairbench_device PUBLIC pairbench::model
                      PRIVATE pairbench::device_cuda pairbench::device_opencl Threads::Threads)
pairbench_install_headers(device device.h discovery.h)
