/* Has clang compile a program's source as its device would. */
#ifndef DEPVERIFY_OPENCL_INFER_COMPILE_H
#define DEPVERIFY_OPENCL_INFER_COMPILE_H

#include <stdio.h>

/* `device` is its version on one line, then its extensions and features. Returns an stb_ds array. */
const char **clang_arguments(const char *device, const char *build_options);
/* These return clang's output, or NULL if it is missing or fails. */
char *expand_includes(const char *const *arguments, const char *source);
char *compile_to_ir(const char *const *arguments, const char *source);

/* A text of base/text.h. */
char *read_all(FILE *file);

#endif
