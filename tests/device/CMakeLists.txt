add_c_test(test_device_model SOURCES program.c runs.c LIBRARIES depverify::depverify depverify::check)
register_test(test_device_model_at_lowest_thresholds "" env DEPVERIFY_THRESHOLDS=lowest $<TARGET_FILE:test_device_model>)
add_python_test(test_device_shapes threads)
add_python_test(test_device_findings)
set_property(TEST test_device_findings APPEND PROPERTY ENVIRONMENT
             PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/record)
