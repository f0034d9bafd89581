# The man pages and the completion come from what the built command prints for --help.
find_program(DEPVERIFY_PYTHON python3 HINTS /usr/bin)
if(NOT DEPVERIFY_PYTHON OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
  message(STATUS "No man pages or bash completion: they need python3 and, in a cross-build, an emulator")
  return()
endif()

set(manual ${PROJECT_BINARY_DIR}/manual)
set(generator ${PROJECT_SOURCE_DIR}/scripts/make-manual)
add_custom_command(OUTPUT ${manual}/depverify.bash
                   COMMAND ${DEPVERIFY_PYTHON} ${generator} ${manual} ${CMAKE_CROSSCOMPILING_EMULATOR}
                           $<TARGET_FILE:depverify_cli>
                   DEPENDS depverify_cli ${generator} completion.bash
                   COMMENT "Writing the man pages and the bash completion" VERBATIM)
add_custom_target(depverify_manual ALL DEPENDS ${manual}/depverify.bash)

install(DIRECTORY ${manual}/man1 TYPE MAN)
install(FILES ${manual}/depverify.bash RENAME depverify DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
