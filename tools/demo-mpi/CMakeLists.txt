# It is not installed, so that the packages need no MPI.
if(NOT CMAKE_CROSSCOMPILING)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
  add_executable(depverify-demo-mpi main.c ring.c)
  target_link_libraries(depverify-demo-mpi PRIVATE depverify::static MPI::MPI_C)
  target_compile_options(depverify-demo-mpi PRIVATE ${relative_source_paths})
endif()
