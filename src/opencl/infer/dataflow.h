/* Follows each kernel's arguments through the LLVM IR that clang makes of it, with all calls inlined. */
#ifndef DEPVERIFY_OPENCL_INFER_DATAFLOW_H
#define DEPVERIFY_OPENCL_INFER_DATAFLOW_H

#include <stdbool.h>

/*
 * Returns the lines of effects.h. Unless `is_trusted`, every effect is possible and none is certain.
 * It changes `ir`.
 */
char *infer_effects(char *ir, bool is_trusted);

#endif
