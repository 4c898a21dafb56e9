# pairbench_library(name [source...]): the static library pairbench::<name>, built from the given
# sources or else from the .cpp files of the current directory.
function(pairbench_library name)
  set(sources ${ARGN})
  if(NOT sources)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(pairbench_${name} STATIC ${sources})
  add_library(pairbench::${name} ALIAS pairbench_${name})
  set_target_properties(pairbench_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(pairbench_${name} PUBLIC cxx_std_20)
  target_include_directories(pairbench_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/pairbench>)
  target_link_libraries(pairbench_${name} PRIVATE fmt::fmt)
  if(NOT name STREQUAL "support")
    target_link_libraries(pairbench_${name} PUBLIC pairbench::support)
  endif()
endfunction()

# pairbench_install_headers(name header...): installs these headers, given relative to the current directory,
# and exports pairbench::<name> with every pairbench library that it links.
function(pairbench_install_headers name)
  set_property(GLOBAL APPEND PROPERTY PAIRBENCH_PUBLIC_LIBRARIES pairbench_${name})
  foreach(header ${ARGN})
    cmake_path(ABSOLUTE_PATH header)
    cmake_path(RELATIVE_PATH header BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE include_path)
    cmake_path(GET include_path PARENT_PATH directory)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pairbench/${directory} COMPONENT library)
  endforeach()
endfunction()

# pairbench_embed(target function file): defines `std::string_view pairbench::embedded::<function>()`,
# which returns the file's bytes. The caller declares it.
function(pairbench_embed target function file)
  get_filename_component(file ${file} ABSOLUTE)
  set(source ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  # Compiler caches do not see through .incbin, so the content's hash goes into the source.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(MD5 ${file} hash)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS CONTENT_HASH="${hash}")
  target_sources(${target} PRIVATE ${source})
endfunction()
