add_executable(depverify-demo-ops device.c kernels.c main.c network.c)
target_link_libraries(depverify-demo-ops PRIVATE depverify::ops_static m)
install(TARGETS depverify-demo-ops)
