add_c_test(test_device_model SOURCES program.c runs.c LIBRARIES depverify::depverify depverify::check)
add_python_test(test_device_shapes threads)
