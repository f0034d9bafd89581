find_library(CUNIT_LIBRARY cunit REQUIRED)
# Debian's packages install their modules for the system's interpreter, so it comes first.
find_program(DEPVERIFY_PYTHON python3 HINTS /usr/bin REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(test_environment
    DEPVERIFY_SOURCE=${PROJECT_SOURCE_DIR} DEPVERIFY_BUILD=${PROJECT_BINARY_DIR}
    DEPVERIFY_SANITIZE=${DEPVERIFY_SANITIZE}
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support PYTHONDONTWRITEBYTECODE=1)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC ${CUNIT_LIBRARY})

function(register_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT "${test_environment}" LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# Labels: `threads` also runs under ThreadSanitizer; `plain` runs in no sanitized build.
# add_c_test(NAME [SOURCES more.c...] [LIBRARIES ...] [LABELS ...]) builds NAME.c.
function(add_c_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  add_executable(${name} ${name}.c ${test_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${test_LIBRARIES})
  register_test(${name} "${test_LABELS}" ${name})
endfunction()

# add_python_test(NAME [LABEL...]) runs NAME.py, which drives the built programs.
function(add_python_test name)
  register_test(${name} "python;${ARGN}" ${DEPVERIFY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
endfunction()

# add_fuzz_target(NAME LIBRARY...) builds NAME.c and replays tests/corpus/NAME as a test.
add_custom_target(fuzz_targets)
function(add_fuzz_target name)
  add_executable(${name} ${name}.c)
  add_dependencies(fuzz_targets ${name})
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  if(DEPVERIFY_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    set(replay_only -runs=0)
  else()
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/replay.c)
  endif()
  register_test(${name} fuzz ${name} ${replay_only} ${PROJECT_SOURCE_DIR}/tests/corpus/${name})
endfunction()

add_subdirectory(format)
add_subdirectory(record)
if(DEPVERIFY_BUILD_CHECKER)
  add_subdirectory(check)
  add_subdirectory(trace)
  add_subdirectory(demo)
  add_subdirectory(ops)
  add_subdirectory(report)
  add_subdirectory(pypto)
  add_subdirectory(device)
  add_subdirectory(opencl)
  add_subdirectory(ranks)
  add_subdirectory(ship)
endif()
