# Installs the package, and builds and runs programs against it, as another project would.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME install_cleanup COMMAND ${CMAKE_COMMAND} -E rm -rf ${prefix})
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(install_cleanup install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(install PROPERTIES DEPENDS install_cleanup)

add_test(NAME installed_program COMMAND ${prefix}/${CMAKE_INSTALL_BINDIR}/pairbench verify argon WORKING_DIRECTORY /)
set_tests_properties(installed_program PROPERTIES FIXTURES_REQUIRED installed)

function(add_consumer_test name source_directory program)
  add_test(NAME ${name}
           COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${source_directory} ${name}
                   --build-generator ${CMAKE_GENERATOR}
                   --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                   --test-command ${program})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED installed)
endfunction()
add_consumer_test(installed_library ${PROJECT_SOURCE_DIR}/examples/step_loop step_loop)
add_consumer_test(installed_library_release_0.1 ${CMAKE_CURRENT_SOURCE_DIR}/release_0.1 step_loop)
add_consumer_test(installed_kernel_prelude ${CMAKE_CURRENT_SOURCE_DIR}/own_kernel own_kernel)

# The C example, with OpenCL: as a CMake project that has no C++, and compiled as strict C99 through pkg-config.
set(salt ${PROJECT_SOURCE_DIR}/examples/molten_salt)
add_test(NAME installed_c_library
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${salt} installed_c_library --build-generator ${CMAKE_GENERATOR}
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DUSE_OPENCL=ON
                 --test-command molten_salt 100 8)
add_test(NAME installed_pkg_config
         COMMAND sh -c "${CMAKE_C_COMPILER} -std=c99 -pedantic -Wall -Wextra -Werror \"$@\" \
                        $(pkg-config --cflags --libs pairbench) -lOpenCL -lm -o molten_salt"
                 sh ${salt}/molten_salt.c ${salt}/integrator_opencl.c)
set_tests_properties(installed_c_library installed_pkg_config PROPERTIES FIXTURES_REQUIRED installed
                     ENVIRONMENT PKG_CONFIG_PATH=${prefix}/${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Never built here. It gives the linters the example's compile command.
add_library(step_loop_for_lint OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/step_loop/step_loop.cpp)
target_link_libraries(step_loop_for_lint PRIVATE pairbench::engine)
