# Two components: `program`, and `library` for find_package(pairbench).
include(CMakePackageConfigHelpers)

# Libraries outside the system's directories, such as a conda environment's, are still found once installed.
set_target_properties(pairbench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pairbench COMPONENT program)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)
install(DIRECTORY baselines DESTINATION ${CMAKE_INSTALL_DATADIR}/pairbench COMPONENT program OPTIONAL)

# The libraries are static, so the package needs every library that a public one links, even privately.
get_property(pending GLOBAL PROPERTY PAIRBENCH_PUBLIC_LIBRARIES)
set(exported)
while(pending)
  list(POP_FRONT pending library)
  if(NOT library IN_LIST exported)
    list(APPEND exported ${library})
    get_target_property(links ${library} INTERFACE_LINK_LIBRARIES)
    string(REGEX MATCHALL "pairbench(::|_)[a-z0-9_]+" links "${links}")
    list(TRANSFORM links REPLACE "::" "_")
    list(APPEND pending ${links})
  endif()
endwhile()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/pairbench)
install(TARGETS ${exported} EXPORT pairbench-targets COMPONENT library)
install(EXPORT pairbench-targets NAMESPACE pairbench:: DESTINATION ${package_directory} COMPONENT library)
write_basic_package_version_file(pairbench-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/pairbench-config.cmake ${PROJECT_BINARY_DIR}/pairbench-config-version.cmake
        DESTINATION ${package_directory} COMPONENT library)

# The C interface has its own export set, so that a C project needs none of the static libraries' dependencies.
install(TARGETS pairbench_c EXPORT pairbench-c-targets COMPONENT library)
install(FILES capi/pairbench.h TYPE INCLUDE COMPONENT library)
install(EXPORT pairbench-c-targets NAMESPACE pairbench:: DESTINATION ${package_directory} COMPONENT library)
# Relative paths keep the file valid with `cmake --install --prefix`.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/pairbench.pc.in pairbench.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/pairbench.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pairbench maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Times the nonbonded forces of molecular dynamics on CUDA and OpenCL,
and checks them against a double-precision reference.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, ocl-icd-opencl-dev")
include(CPack)
