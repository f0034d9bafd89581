add_executable(depverify_cli
               checking.c
               cli.c
               cmd_check.c
               cmd_explain.c
               cmd_export.c
               cmd_import.c
               cmd_ops.c
               cmd_run.c
               cmd_stats.c
               main.c
               picking.c
               progress.c)
target_compile_definitions(depverify_cli PRIVATE DEPVERIFY_VERSION="${PROJECT_VERSION}")
target_link_libraries(depverify_cli PRIVATE depverify_report depverify_op_tools)
set_target_properties(depverify_cli PROPERTIES OUTPUT_NAME depverify EXPORT_NAME cli)
get_target_property(whole_program depverify_checker INTERPROCEDURAL_OPTIMIZATION_RELEASE)
set_target_properties(depverify_cli PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE "${whole_program}")
install(TARGETS depverify_cli EXPORT depverify-targets)
