add_library(depverify_base OBJECT
            containers.c key_index.c parallel.c scope.c sort.c text.c)
