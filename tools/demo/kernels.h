/* The programs that the demo runs. Each submits its tasks and returns the tensor that will hold its result. */
#ifndef DEPVERIFY_DEMO_KERNELS_H
#define DEPVERIFY_DEMO_KERNELS_H

#include "runtime.h"

struct tensor *submit_attention(struct runtime *runtime);
struct tensor *submit_stencil(struct runtime *runtime);
struct tensor *submit_split_k(struct runtime *runtime);

#endif
