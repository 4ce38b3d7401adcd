if(NOT convoke_system STREQUAL linux)
  return()
endif()

# The replacement goes in a folder of its own, so that it never shadows the system's libffi.
convoke_sources(libffi_sources libffi)
add_library(convoke_libffi SHARED ${libffi_sources} src/libffi/gates/${convoke_isa}.S ${convoke_shared_sources})
convoke_unite(convoke_libffi)
target_include_directories(convoke_libffi PUBLIC include/convoke/libffi)
target_link_libraries(convoke_libffi PRIVATE convoke_static convoke_freestanding)
set(libffi_exports ${PROJECT_SOURCE_DIR}/src/libffi/exports.map)
# It is never unloaded: nothing tells when the last cif that needs its table is gone.
target_link_options(convoke_libffi PRIVATE LINKER:--version-script=${libffi_exports},-z,nodelete)
set_target_properties(convoke_libffi PROPERTIES OUTPUT_NAME ffi SOVERSION 8 CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_INSTALL_LIBDIR}/convoke LINK_DEPENDS ${libffi_exports})
