add_executable(depverify-demo kernels.c main.c pool.c runtime.c)
target_link_libraries(depverify-demo PRIVATE depverify::static Threads::Threads m)
# Findings then show a source location relative to the checkout.
target_compile_options(depverify-demo PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
install(TARGETS depverify-demo)
