add_python_test(test_demo threads)
