/* What the readers of the recorder's files share. */
#ifndef DEPVERIFY_LOAD_NATIVE_NATIVE_H
#define DEPVERIFY_LOAD_NATIVE_NATIVE_H

#include "load/loader.h"
#include "load/native/info.h"

struct native {
    struct loader loader;
    struct trace_info info;
    struct csv_outcome files[MAX_TRACE_FILES]; /* by place in dv_trace_files */
};

static inline struct csv_outcome *outcome_of(struct native *native, const struct file_format *format)
{
    return &native->files[dv_trace_file_named(format->name) - dv_trace_files];
}

#endif
