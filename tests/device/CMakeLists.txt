add_c_test(test_device_model SOURCES program.c runs.c LIBRARIES depverify::depverify depverify::check)
add_python_test(test_device_shapes threads)
add_python_test(test_device_findings)
set_property(TEST test_device_findings APPEND PROPERTY ENVIRONMENT
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/record)
