add_python_test(test_pypto_runs)
add_python_test(test_pypto_files)
add_python_test(test_pypto_csv)
add_python_test(test_control_flow)
add_python_test(test_mutations)
add_python_test(test_pytest_recipe plain)

add_fuzz_target(fuzz_pypto depverify::check)
