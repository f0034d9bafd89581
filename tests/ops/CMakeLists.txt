add_library(ops_recording STATIC recording.c)
target_link_libraries(ops_recording PUBLIC test_support depverify::ops)

add_c_test(test_describe LIBRARIES ops_recording)
add_c_test(test_config LIBRARIES ops_recording)
add_c_test(test_dump LIBRARIES ops_recording LABELS threads)
add_c_test(test_compiled_out)

add_executable(dump_tensor dump_tensor.c)
target_link_libraries(dump_tensor PRIVATE ops_recording)
add_python_test(test_numpy)

add_fuzz_target(fuzz_config depverify::ops_static)
