/* Each file in calls/ puts its share of OpenCL into the dispatch table. */
#ifndef DEPVERIFY_OPENCL_CALLS_H
#define DEPVERIFY_OPENCL_CALLS_H

#include "opencl/layer.h"

/* The last three parameters of nearly every clEnqueue call. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS wait_count, wait_list, event

/* The value of a clGet...Info call, with a NUL after it, for the caller to free; or NULL. */
#define QUERY(call, object, name, size)                                                       \
    __extension__({                                                                           \
        void *value_ = real.call(object, name, 0, NULL, size) ? NULL : allocate(*(size) + 1); \
        if (value_)                                                                           \
            real.call(object, name, *(size), value_, NULL);                                   \
        value_;                                                                               \
    })

void intercept_queues(cl_icd_dispatch *layer);
void intercept_events(cl_icd_dispatch *layer);
void intercept_memory_objects(cl_icd_dispatch *layer);
void intercept_transfers(cl_icd_dispatch *layer);
void intercept_maps(cl_icd_dispatch *layer);
void intercept_svm(cl_icd_dispatch *layer);
void intercept_programs(cl_icd_dispatch *layer);
void intercept_kernels(cl_icd_dispatch *layer);
void intercept_extensions(cl_icd_dispatch *layer);

#endif
