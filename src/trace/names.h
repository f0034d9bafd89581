/* What people call the tasks and the data of a trace. Only findings and reports need it, so it is read on demand. */
#ifndef DEPVERIFY_TRACE_NAMES_H
#define DEPVERIFY_TRACE_NAMES_H

#include "trace/trace.h"

struct task_label {
    uint64_t task;
    const char *text, *file;
    int64_t line;
};

struct operator_argument {
    uint64_t task, address;
    uint32_t index;
    uint8_t io; /* enum tensor_io */
};

struct named_range {
    uint64_t id;
    const char *name;
};

/* Must come before the calls below. A second call does nothing. */
void trace_load_names(struct trace *trace);

/* 0 if the trace does not say. */
int32_t task_function_key(const struct trace *trace, size_t batch, int64_t task);
/* These return NULL if the trace does not say. */
const char *function_name(const struct trace *trace, int32_t key);
const char *slot_name(const struct trace *trace, int32_t id);
const char *operator_name(const struct trace *trace, size_t batch, int64_t task);
const struct task_label *task_label(const struct trace *trace, size_t batch, int64_t task);
const struct launch *task_launch(const struct trace *trace, size_t batch, int64_t task);
const struct named_range *access_range(const struct trace *trace, const struct access *access);
const struct operator_argument *access_argument(const struct trace *trace, size_t batch, const struct access *access);

static inline uint64_t task_func_idx(const struct trace *trace, int64_t task)
{
    return (uint64_t)task >> trace->op_bits;
}

static inline uint64_t task_op_idx(const struct trace *trace, int64_t task)
{
    return (uint64_t)task & ((UINT64_C(1) << trace->op_bits) - 1);
}

#endif
