file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(depverify_trace OBJECT ${sources})
