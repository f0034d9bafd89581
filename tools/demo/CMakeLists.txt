add_executable(depverify-demo kernels.c main.c pool.c runtime.c)
target_link_libraries(depverify-demo PRIVATE depverify::static Threads::Threads m)
target_compile_options(depverify-demo PRIVATE ${relative_source_paths})
install(TARGETS depverify-demo)
