find_library(DEPVERIFY_OPENCL_LIBRARY OpenCL)
if(NOT TARGET depverify_opencl OR NOT DEPVERIFY_OPENCL_LIBRARY)
  return()
endif()

# A program that links this is an ordinary OpenCL program, with the debug information that gives findings their lines.
add_library(opencl_program INTERFACE)
target_compile_definitions(opencl_program INTERFACE CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_compile_options(opencl_program INTERFACE -g -fdebug-prefix-map=${PROJECT_SOURCE_DIR}/=)
target_include_directories(opencl_program SYSTEM INTERFACE ${DEPVERIFY_OPENCL_INCLUDE_DIR})
target_link_libraries(opencl_program INTERFACE ${DEPVERIFY_OPENCL_LIBRARY})

add_executable(depverify-demo-opencl main.c)
target_link_libraries(depverify-demo-opencl PRIVATE opencl_program)
