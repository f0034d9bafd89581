add_library(depverify_describe OBJECT advice.c describe.c result.c)
add_library(depverify_report STATIC console.c csv_report.c output.c report.c report_row.c safe_text.c)
target_link_libraries(depverify_report PUBLIC depverify_checker)

# The public library exports depv_* alone; the command and the tests also use what is behind it.
add_library(depverify_check SHARED)
add_library(depverify_checker STATIC)
add_library(depverify::check ALIAS depverify_check)
foreach(library depverify_check depverify_checker)
  foreach(layer format base trace rules describe)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:depverify_${layer}>)
  endforeach()
  target_link_libraries(${library} PRIVATE ${CSV_LIBRARY} Threads::Threads)
endforeach()
target_include_directories(depverify_check INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(depverify_check PROPERTIES OUTPUT_NAME depverify-check EXPORT_NAME check
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(depverify_check PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/record/exports.map)

install(TARGETS depverify_check EXPORT depverify-targets)
install(FILES ${PROJECT_SOURCE_DIR}/include/depverify/check.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/depverify)
