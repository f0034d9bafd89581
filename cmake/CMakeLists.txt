# What lets other projects find the installed libraries. Both forms work wherever the tree is moved to.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/depverify)
write_basic_package_version_file(depverify-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT depverify-targets NAMESPACE depverify:: DESTINATION ${package_dir})
install(FILES depverify-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/depverify-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(depverify.pc.in depverify.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/depverify.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
