add_c_test(test_promises SOURCES model.c LIBRARIES depverify::check)
