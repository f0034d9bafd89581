add_library(ops_recording STATIC recording.c)
target_link_libraries(ops_recording PUBLIC test_support depverify::ops Threads::Threads)

add_c_test(test_describe LIBRARIES ops_recording)
add_c_test(test_config LIBRARIES ops_recording)
add_c_test(test_dump LIBRARIES ops_recording LABELS threads)
add_c_test(test_op_verdicts LIBRARIES ops_recording depverify::check)
add_c_test(test_compiled_out)

add_executable(dump_tensor dump_tensor.c)
target_link_libraries(dump_tensor PRIVATE ops_recording)
add_python_test(test_numpy)

add_executable(record_fused record_fused.c)
target_link_libraries(record_fused PRIVATE ops_recording)
add_python_test(test_ops_command)
add_python_test(test_import)
add_python_test(test_real_inputs)
add_python_test(test_demo_ops)

add_fuzz_target(fuzz_config depverify::ops_static)
add_fuzz_target(fuzz_msprof depverify_op_tools)
add_fuzz_target(fuzz_op_tables depverify_op_tools)
