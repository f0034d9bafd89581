# libdepverify-check.a is one object with its internals made local, so that none can clash with a name of the user's.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/depverify-check.o)
if(optimise_across_files)
  # Its objects may hold intermediate code, which other compilers cannot link.
  set(merge_options -flto=auto -flinker-output=nolto-rel)
elseif(CMAKE_C_COMPILER_TARGET)
  set(merge_options --target=${CMAKE_C_COMPILER_TARGET})
endif()
add_custom_command(OUTPUT ${merged}
                   COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -fPIC ${merge_options} -o ${merged}
                           -Wl,--whole-archive $<TARGET_FILE:depverify_checker>
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=depv_* ${merged}
                   DEPENDS depverify_checker VERBATIM)

add_library(depverify_check_static STATIC ${merged})
add_library(depverify::check_static ALIAS depverify_check_static)
set_target_properties(depverify_check_static PROPERTIES
                      OUTPUT_NAME depverify-check EXPORT_NAME check_static LINKER_LANGUAGE C)
target_include_directories(depverify_check_static INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(depverify_check_static PRIVATE
                      $<BUILD_INTERFACE:${CSV_LIBRARY}> $<INSTALL_INTERFACE:csv>
                      $<BUILD_INTERFACE:${YAJL_LIBRARY}> $<INSTALL_INTERFACE:yajl> Threads::Threads)
if(DEPVERIFY_DW_LIBRARY)
  target_link_libraries(depverify_check_static PRIVATE
                        $<BUILD_INTERFACE:${DEPVERIFY_DW_LIBRARY}> $<INSTALL_INTERFACE:dw>)
  # For the .pc file. As a Requires.private, it would make everyone who links the shared library install libdw's headers.
  execute_process(COMMAND pkg-config --static --libs-only-l libdw
                  OUTPUT_VARIABLE static_dw_libraries OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
install(TARGETS depverify_check_static EXPORT depverify-targets)
