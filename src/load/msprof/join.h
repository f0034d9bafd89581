/* Joins a capture's records into kernels, as msprof does for the rows of its op_summary. */
#ifndef DEPVERIFY_MSPROF_JOIN_H
#define DEPVERIFY_MSPROF_JOIN_H

#include "load/msprof/capture.h"

/* What a capture has no record of is NULL. */
struct prof_kernel {
    const struct prof_task *task;
    uint32_t wraps; /* how often the stream's task ids had started again */
    uint64_t name;
    const struct prof_node *node;
    const struct prof_context *context;
    const struct prof_span *model_span;
    const struct prof_model *model;
    const struct prof_tensor *tensors;
    size_t tensor_count;
};

/* Gives the kernels in the order of their launch. It reorders the capture's lists. */
void capture_join(struct capture *capture, void (*take)(const struct prof_kernel *kernel, void *context),
                  void *context);

#endif
