if(TARGET opencl_program)
  foreach(program opencl_cases opencl_player)
    add_executable(${program} ${program}.c device.c)
    target_link_libraries(${program} PRIVATE opencl_program Threads::Threads)
  endforeach()
endif()

# A sanitized layer loads only into programs that are sanitized too, which other people's are not.
add_python_test(test_opencl_cases)
add_python_test(test_opencl_inference)
add_python_test(test_opencl_model)
add_python_test(test_opencl_command plain)
add_python_test(test_opencl_programs plain)
