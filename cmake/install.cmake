include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)

install(DIRECTORY include/convoke TYPE INCLUDE)
install(TARGETS ${convoke_libraries} EXPORT convoke LIBRARY COMPONENT library NAMELINK_COMPONENT development
                                                    RUNTIME COMPONENT library ARCHIVE COMPONENT development)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/convoke)
install(EXPORT convoke NAMESPACE convoke:: FILE convoke-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(convoke-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/convoke-config.cmake ${PROJECT_BINARY_DIR}/convoke-config-version.cmake
        DESTINATION ${package_folder})

# Paths are relative to the .pc file, because `cmake --install --prefix` chooses the prefix later.
function(install_pkg_config name libdir includedir)
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/${libdir}/pkgconfig)
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR}/${includedir})
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/${libdir}/pkgconfig)
endfunction()
install_pkg_config(convoke "" "")

if(TARGET convoke_libffi)
  install(TARGETS convoke_libffi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/convoke COMPONENT libffi
                                         NAMELINK_COMPONENT development)
  install_pkg_config(libffi convoke convoke/libffi)
endif()
