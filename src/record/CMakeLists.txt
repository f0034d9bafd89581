add_library(depverify_record OBJECT
            allocations.c carry.c cells.c decimal.c doubts.c edges.c fresh_dir.c grids.c host.c info.c joins.c
            lifetimes.c links.c log.c memory.c mutex.c names.c order.c ranges.c ranks.c row.c run.c settings.c signals.c
            stream.c system.c tables.c tasks.c widen.c writer.c)
target_compile_definitions(depverify_record PRIVATE DEPV_BUILDING_RECORDER)
# Calls between the public functions need not go through the procedure linkage table.
target_compile_options(depverify_record PRIVATE -fno-semantic-interposition)

add_library(depverify_shared SHARED)
add_library(depverify_static STATIC)
add_library(depverify::depverify ALIAS depverify_shared)
add_library(depverify::static ALIAS depverify_static)

foreach(library depverify_shared depverify_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:depverify_record> $<TARGET_OBJECTS:depverify_format>)
  target_include_directories(${library} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # An installed package finds libcsv by name, wherever the user's system keeps it.
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${CSV_LIBRARY}> $<INSTALL_INTERFACE:csv> Threads::Threads)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME depverify)
endforeach()

set_target_properties(depverify_static PROPERTIES EXPORT_NAME static)
set_target_properties(depverify_shared PROPERTIES
                      EXPORT_NAME depverify VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# nodelete: a plugin that is unloaded and loaded again goes on with the same trace.
target_link_options(depverify_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)

install(TARGETS depverify_shared depverify_static EXPORT depverify-targets)
install(FILES ${PROJECT_SOURCE_DIR}/include/depverify/depverify.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/depverify)
