add_library(depverify_format OBJECT folders.c format.c op_format.c report_format.c trace_files.c)
