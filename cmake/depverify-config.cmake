include(CMakeFindDependencyMacro)
find_dependency(Threads)
# Where /lib is a link to /usr/lib, this file may be found through it, and there is no /include.
get_filename_component(depverify_package_dir "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${depverify_package_dir}/depverify-targets.cmake")
unset(depverify_package_dir)
