add_library(record_inspect STATIC inspect.c)
target_link_libraries(record_inspect PUBLIC test_support depverify::depverify Threads::Threads)

# Those labelled `recorder` need neither the checker nor Python, and run under an emulator too.
foreach(topic rows runs streams process crashes faults)
  add_c_test(test_record_${topic} LIBRARIES record_inspect LABELS recorder)
endforeach()
add_c_test(test_record_threads LIBRARIES record_inspect LABELS recorder threads)
add_c_test(test_record_every_instant LIBRARIES record_inspect LABELS plain)
add_c_test(test_record_memory LIBRARIES record_inspect LABELS plain)

add_executable(record_player player.c)
target_link_libraries(record_player PRIVATE depverify::depverify Threads::Threads)
add_executable(record_every_file every_file.c)
target_link_libraries(record_every_file PRIVATE depverify::depverify)
add_python_test(test_scenarios)
add_python_test(test_stream_model)
add_python_test(test_recorded_verdicts)
add_python_test(test_installed plain)
