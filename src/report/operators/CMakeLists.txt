# What the command does with operators offline: the listings, and the import that feeds them.
file(GLOB sources CONFIGURE_DEPENDS *.c ../../load/msprof/*.c)
add_library(depverify_op_tools STATIC ${sources})
target_link_libraries(depverify_op_tools PUBLIC depverify_report depverify_ops_static)
