# Without elfutils, the checker gives a call's place as a module and an offset.
find_path(DEPVERIFY_DW_INCLUDE_DIR elfutils/libdwfl.h)
if(DEPVERIFY_DW_INCLUDE_DIR)
  find_library(DEPVERIFY_DW_LIBRARY dw)
endif()
if(DEPVERIFY_DW_LIBRARY)
  target_compile_definitions(depverify_load PRIVATE HAVE_ELFUTILS)
  target_include_directories(depverify_load SYSTEM PRIVATE ${DEPVERIFY_DW_INCLUDE_DIR})
  foreach(library depverify_check depverify_checker)
    target_link_libraries(${library} PRIVATE ${DEPVERIFY_DW_LIBRARY})
  endforeach()
endif()

# The layer needs OpenCL's headers and xxHash's, and the plugin those of Oclgrind. Whatever lacks them is left out.
find_path(DEPVERIFY_OPENCL_INCLUDE_DIR CL/cl_layer.h)
find_path(DEPVERIFY_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT DEPVERIFY_OPENCL_INCLUDE_DIR OR NOT DEPVERIFY_XXHASH_INCLUDE_DIR)
  message(STATUS "Without CL/cl_layer.h and xxhash.h, 'depverify run --opencl' is left out")
  return()
endif()

set(part_dir ${CMAKE_INSTALL_LIBDIR}/depverify)
include_directories(SYSTEM ${DEPVERIFY_OPENCL_INCLUDE_DIR} ${DEPVERIFY_XXHASH_INCLUDE_DIR})

# It has a recorder of its own, hidden, so that it loads from anywhere and into a program that records too.
file(GLOB sources CONFIGURE_DEPENDS *.c calls/*.c)
add_library(depverify_opencl MODULE ${sources})
target_compile_definitions(depverify_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(depverify_opencl PRIVATE depverify_static Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(depverify_opencl PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(depverify_opencl PROPERTIES OUTPUT_NAME depverify-opencl)

file(GLOB sources CONFIGURE_DEPENDS infer/*.c)
add_executable(depverify_opencl_infer ${sources} $<TARGET_OBJECTS:depverify_base> $<TARGET_OBJECTS:depverify_format>)
target_link_libraries(depverify_opencl_infer PRIVATE Threads::Threads)
set_target_properties(depverify_opencl_infer PROPERTIES OUTPUT_NAME depverify-opencl-infer)
install(TARGETS depverify_opencl depverify_opencl_infer DESTINATION ${part_dir})

include(CheckLanguage)
check_language(CXX)
find_path(DEPVERIFY_OCLGRIND_INCLUDE_DIR oclgrind/Plugin.h)
if(NOT DEPVERIFY_OCLGRIND_INCLUDE_DIR OR NOT CMAKE_CXX_COMPILER)
  message(STATUS "Without oclgrind/Plugin.h and a C++ compiler, 'depverify run --opencl=exact' is left out")
  return()
endif()

# Oclgrind is not linked: only those who use this mode need it. Its classes have no type information.
enable_language(CXX)
add_library(depverify_oclgrind MODULE oclgrind/byte_set.cc oclgrind/plugin.cc)
target_include_directories(depverify_oclgrind SYSTEM PRIVATE ${DEPVERIFY_OCLGRIND_INCLUDE_DIR})
target_compile_options(depverify_oclgrind PRIVATE -fno-rtti -fno-sanitize=vptr)
set_target_properties(depverify_oclgrind PROPERTIES OUTPUT_NAME depverify-oclgrind CXX_STANDARD 14)
install(TARGETS depverify_oclgrind DESTINATION ${part_dir})
