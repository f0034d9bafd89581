file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(depverify_base OBJECT ${sources})
