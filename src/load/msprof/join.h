/* Joins a capture's records into kernels, as msprof does for the rows of its op_summary. */
#ifndef DEPVERIFY_MSPROF_JOIN_H
#define DEPVERIFY_MSPROF_JOIN_H

#include "load/msprof/capture.h"

enum { NO_MODEL = -1 };

/* What a capture has no record of is NULL, even the task. */
struct prof_kernel {
    const struct prof_task *task;
    uint32_t wraps; /* how often the stream's task ids had started again */
    uint64_t name;
    const struct prof_node *node;
    const struct prof_context *context;
    const struct prof_model *model;
    int64_t model_id; /* or NO_MODEL */
    bool is_bare;     /* the task is all that is known of it */
    const struct prof_tensor *tensors;
    size_t tensor_count;
};

/* Gives the kernels in the order of their launch, and then the operators whose task is not known. It reorders the
 * capture's lists. */
void capture_join(struct capture *capture, void (*take)(const struct prof_kernel *kernel, void *context),
                  void *context);

#endif
