# libpairbench: the C interface. It contains the static libraries, and exports only the functions of pairbench.h.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pairbench_c SHARED ${sources})
add_library(pairbench::c ALIAS pairbench_c)
set_target_properties(pairbench_c PROPERTIES OUTPUT_NAME pairbench EXPORT_NAME c INSTALL_RPATH_USE_LINK_PATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Until 1.0 a minor release may change the ABI. A wheel cannot hold the symbolic links of a versioned library.
if(NOT SKBUILD)
  set_target_properties(pairbench_c PROPERTIES VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()
target_link_options(pairbench_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_definitions(pairbench_c PRIVATE PAIRBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(pairbench_c PRIVATE pairbench::engine pairbench::datasets pairbench::import
                      pairbench::reference fmt::fmt)

# Users include <pairbench.h>. A directory of its own keeps the other headers here out of their search path.
configure_file(pairbench.h include/pairbench.h COPYONLY)
target_include_directories(pairbench_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
