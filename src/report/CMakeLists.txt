# The library gives findings their words; only the command writes reports.
file(GLOB wording CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} advice*.c describe*.c result.c)
file(GLOB reports CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM reports ${wording})
add_library(depverify_describe OBJECT ${wording})
add_library(depverify_report STATIC ${reports})
find_library(JANSSON_LIBRARY jansson REQUIRED)
find_library(XLSXWRITER_LIBRARY xlsxwriter REQUIRED)
find_path(XLSXWRITER_INCLUDE_DIR xlsxwriter.h REQUIRED)
target_include_directories(depverify_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(depverify_report SYSTEM PRIVATE ${XLSXWRITER_INCLUDE_DIR})
target_link_libraries(depverify_report PUBLIC depverify_checker ${JANSSON_LIBRARY} ${XLSXWRITER_LIBRARY})

# The page's files become one, and that becomes the initialiser of an array.
file(READ page/page.css PAGE_STYLE)
foreach(name dom report state view summary list graph sketch circle bounds layout data detail main)
  file(READ page/${name}.js script)
  string(APPEND PAGE_SCRIPT "${script}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name}.js)
endforeach()
configure_file(page/page.html page.html @ONLY)
file(READ ${CMAKE_CURRENT_BINARY_DIR}/page.html page_hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," page_bytes "${page_hex}")
file(GENERATE OUTPUT page.inc CONTENT "${page_bytes}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css)

# The public library exports depv_* alone; the command and the tests also use what is behind it.
add_library(depverify_check SHARED)
add_library(depverify_checker STATIC)
add_library(depverify::check ALIAS depverify_check)
foreach(library depverify_check depverify_checker)
  foreach(layer format base csv trace load rules describe)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:depverify_${layer}>)
  endforeach()
  target_link_libraries(${library} PRIVATE ${CSV_LIBRARY} ${YAJL_LIBRARY} Threads::Threads)
endforeach()
if(optimise_across_files)
  set_target_properties(depverify_base depverify_csv depverify_trace depverify_load depverify_rules depverify_check
                        depverify_checker
                        PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()
target_include_directories(depverify_check INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(depverify_check PROPERTIES OUTPUT_NAME depverify-check EXPORT_NAME check
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(depverify_check PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/record/exports.map)

install(TARGETS depverify_check EXPORT depverify-targets)
install(FILES ${PROJECT_SOURCE_DIR}/include/depverify/check.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/depverify)
