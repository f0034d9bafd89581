find_library(JANSSON_LIBRARY jansson REQUIRED)

add_library(depverify_ops OBJECT
            describe/accesses.c describe/api.c describe/arguments.c describe/data_type.c describe/notices.c
            describe/position.c describe/references.c describe/rows.c describe/task_info.c describe/tensor_format.c
            describe/window.c
            dump/api.c dump/config.c dump/config_form.c dump/npy.c dump/numbers.c dump/output.c dump/paths.c dump/scenes.c
            dump/selection.c dump/session.c dump/statistics.c dump/values.c dump/watcher.c)
# These loops must be vectorised in every build type, which gcc does for comparisons only if they need not trap.
set_source_files_properties(dump/numbers.c dump/statistics.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

# The shared recorder hides its stateless helpers, so the shared library has its own copy of them.
add_library(depverify_ops_shared SHARED ../record/decimal.c ../record/row.c ../record/system.c
             $<TARGET_OBJECTS:depverify_format>)
add_library(depverify_ops_static STATIC)
add_library(depverify::ops ALIAS depverify_ops_shared)
add_library(depverify::ops_static ALIAS depverify_ops_static)

target_link_libraries(depverify_ops_shared PRIVATE ${CSV_LIBRARY})
foreach(kind shared static)
  target_sources(depverify_ops_${kind} PRIVATE $<TARGET_OBJECTS:depverify_ops>)
  target_link_libraries(depverify_ops_${kind} PUBLIC depverify_${kind}
                        PRIVATE $<BUILD_INTERFACE:${JANSSON_LIBRARY}> $<INSTALL_INTERFACE:jansson> m Threads::Threads)
  set_target_properties(depverify_ops_${kind} PROPERTIES OUTPUT_NAME depverify-ops)
endforeach()

set(exports ${PROJECT_SOURCE_DIR}/src/record/exports.map)
set_target_properties(depverify_ops_static PROPERTIES EXPORT_NAME ops_static)
set_target_properties(depverify_ops_shared PROPERTIES
                      EXPORT_NAME ops VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
target_link_options(depverify_ops_shared PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

install(TARGETS depverify_ops_shared depverify_ops_static EXPORT depverify-targets)
foreach(header op_types.h ops.h dump.h)
  install(FILES ${PROJECT_SOURCE_DIR}/include/depverify/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/depverify)
endforeach()
