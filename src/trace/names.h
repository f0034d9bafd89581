/* What people call the tasks and the data of a trace. Only findings and reports need it, so it is loaded on demand. */
#ifndef DEPVERIFY_TRACE_NAMES_H
#define DEPVERIFY_TRACE_NAMES_H

#include "trace/trace.h"

struct task_label {
    const char *text, *file;
    int64_t line;
};

/* A row of trace.labels or trace.operators. */
struct labelled_task {
    uint64_t task, ordinal;
    const struct task_label *label;
};

struct operator_argument {
    uint64_t task, address;
    uint32_t index;
    uint8_t io; /* enum tensor_io */
};

/* The name of a task's accesses of one kind that lie between two addresses. */
struct operand {
    uint64_t task, base, end;
    const char *name;
    uint8_t kind; /* enum access_kind */
};

/* The rows of the trace's lists of names start alike. Of two with one id, that with the higher ordinal holds. */
struct name {
    uint64_t id, ordinal;
    const char *name;
};

struct named_range {
    uint64_t id, ordinal;
    const char *name;
    uint64_t base, end;
};

/* One lifetime of a stream, or a host thread. */
struct stream {
    uint64_t id, ordinal;
    const char *name; /* "" if it has none */
    uint64_t handle;
    int64_t device, thread;
    uint8_t kind; /* enum stream_kind */
};

void name_function(struct trace *trace, int32_t key, const char *name);

/* Must come before the calls below. A second call does nothing. Equal texts need not be at one address. */
void trace_load_names(struct trace *trace);

/* 0 if the trace does not say. */
int32_t task_function_key(const struct trace *trace, size_t batch, int64_t task);
/* The rest return NULL if the trace does not say. */
const char *operator_name(const struct trace *trace, size_t batch, int64_t task);
const struct task_label *task_label(const struct trace *trace, size_t batch, int64_t task);
/* A host task has a launch too. */
const struct launch *task_launch(const struct trace *trace, size_t batch, int64_t task);
const struct stream *task_stream(const struct trace *trace, size_t batch, int64_t task);
const struct operator_argument *access_argument(const struct trace *trace, size_t batch, const struct access *access);
const char *operand_name(const struct trace *trace, size_t batch, const struct access *access);
/* `object` is a place in trace.sync_objects. */
const char *sync_object_name(const struct trace *trace, uint32_t object);

/* These take a rank_trace(). */
const char *function_name(const struct trace *trace, int32_t key);
const char *slot_name(const struct trace *trace, int32_t id);
const struct named_range *access_range(const struct trace *trace, const struct access *access);

static inline uint64_t task_func_idx(const struct trace *trace, int64_t task)
{
    return (uint64_t)task >> trace->op_bits;
}

static inline uint64_t task_op_idx(const struct trace *trace, int64_t task)
{
    return (uint64_t)task & ((UINT64_C(1) << trace->op_bits) - 1);
}

#endif
