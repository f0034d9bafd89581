add_executable(record_bench record_bench.c)
target_link_libraries(record_bench PRIVATE depverify::depverify Threads::Threads)

add_executable(ops_bench ops_bench.c)
target_link_libraries(ops_bench PRIVATE depverify_op_tools m)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_executable(ofstream_writer ofstream_writer.cc)
  target_link_libraries(ofstream_writer PRIVATE Threads::Threads)
endif()

file(GLOB shapes CONFIGURE_DEPENDS shapes/*.c)
add_executable(hard_shapes hard_shapes.c ${shapes})
target_link_libraries(hard_shapes PRIVATE depverify::depverify)

add_executable(job_shapes job_shapes.c)
target_link_libraries(job_shapes PRIVATE depverify::depverify)

add_executable(csv_floor csv_floor.c)
target_link_libraries(csv_floor PRIVATE ${CSV_LIBRARY})

add_executable(device_shapes device_shapes.c)
target_link_libraries(device_shapes PRIVATE depverify::depverify)
