add_library(depverify_format OBJECT format.c)
