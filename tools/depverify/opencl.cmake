# An installed command finds the OpenCL layer from its own place, wherever the tree is moved to.
file(RELATIVE_PATH opencl_parts ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/depverify)
set_property(SOURCE opencl.c APPEND PROPERTY COMPILE_DEFINITIONS OPENCL_PARTS="${opencl_parts}")
target_link_libraries(depverify_cli PRIVATE ${CMAKE_DL_LIBS})
