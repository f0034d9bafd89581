# `cpack` in the build directory makes a .deb and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The depverify authors <maintainers@users.noreply.depverify.example>")
set(CPACK_PACKAGE_DESCRIPTION
    "A library records the edges and the memory accesses of a task runtime, and\na command names the conflicting accesses that nothing orders.")
set(CPACK_PACKAGE_FILE_NAME depverify-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# clang tells which arguments an OpenCL kernel reads and writes. The others are for static linking.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang, libcsv-dev, libdw-dev, libjansson-dev, libyajl-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, graphviz, oclgrind")

include(CPack)
