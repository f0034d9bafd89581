file(GLOB sources CONFIGURE_DEPENDS *.c native/*.c opencl/*.c pypto/*.c)
add_library(depverify_load OBJECT ${sources})
