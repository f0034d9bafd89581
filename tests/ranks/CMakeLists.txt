add_python_test(test_mpi plain)
