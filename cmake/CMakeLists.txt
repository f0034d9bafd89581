# What is installed beside the programs and libraries. All of it works wherever the tree is moved to.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/depverify)
write_basic_package_version_file(depverify-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT depverify-targets NAMESPACE depverify:: DESTINATION ${package_dir})
install(FILES depverify-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/depverify-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH includedir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(modules depverify)
if(DEPVERIFY_BUILD_CHECKER)
  list(APPEND modules depverify-check depverify-ops)
  include(static-check.cmake)
  include(manual.cmake)
endif()
foreach(module ${modules})
  configure_file(${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/depverify)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${doc_dir})
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${doc_dir})
  include(packages.cmake)
endif()
