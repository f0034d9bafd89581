/* NumPy's .npy files, version 1.0. */
#ifndef DEPVERIFY_OPS_NPY_H
#define DEPVERIFY_OPS_NPY_H

#include "ops/dump/values.h"

/* bfloat16 is widened to float32, and another type that NumPy lacks is written as a flat array of its bytes.
 * Returns 0 or an errno value. It never replaces a file, and leaves none behind on failure. */
int dv_write_npy(const char *folder, const char *name, const struct values *values);

#endif
