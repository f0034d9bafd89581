/* What to call a task, a stream or a buffer: in the source's vocabulary if it has one, else from the trace's names.
 * All of it may be called on any thread, once trace_load_names has been. */
#ifndef DEPVERIFY_TRACE_NAMING_H
#define DEPVERIFY_TRACE_NAMING_H

#include "base/text.h"
#include "trace/names.h"
#include "trace/vocabulary.h"

/* One with no callbacks if the trace has none. */
const struct vocabulary *vocabulary_of(const struct trace *trace);

/* The names of a task. Texts are NULL if it has none; they are shared, and live as long as the trace. */
struct identity {
    const char *function, *label, *operator_name;
    struct source_line source;
    int64_t function_key, op_idx;
};
struct identity identify(const struct trace *trace, struct party party);

enum { MADE_UP_NAME_SIZE = 24 };
/* Its function, or else its label, or else a name such as "func3", which `made_up` then holds. */
const char *function_of(const struct identity *identity, char made_up[MADE_UP_NAME_SIZE]);
/* The kernel that a batch belongs to or, for NO_BATCH, the whole run does; or NULL. */
const char *kernel_of(const struct trace *trace, uint32_t batch);
/* The slot that a party's access is to, or NO_SLOT. */
int32_t slot_of(const struct trace *trace, struct party party);
/* The name of the tensor or buffer that a party's access is to, or NULL. */
const char *tensor_of(const struct trace *trace, struct party party);

/* The memory that an access lies in: one of a shared range, a named range and an allocation. */
struct buffer {
    bool is_known;
    const char *name; /* may be NULL */
    uint64_t origin;  /* the address of its first byte */
    const struct shared_range *shared;
    const struct named_range *range;
    const struct allocation *allocation;
};
struct buffer buffer_of(const struct trace *trace, struct party party);

/* "kernel.c:31" */
void add_source_line(char **text, struct source_line source);
/* "softmax[4] op 0" */
void add_task_name(char **text, const struct trace *trace, uint32_t batch, int64_t task);
/* "output 0 of conv1", or nothing. */
void add_argument_name(char **text, const struct trace *trace, struct party party);
/* "stream 'copy'" or "the host", or nothing. */
void add_task_stream(char **text, const struct trace *trace, uint32_t batch, int64_t task);
/* "'activations'", or "the allocation at 0x7f00" */
void add_allocation_name(char **text, const struct trace *trace, uint32_t allocation);
/* With "signal" as the noun: "signal 'ready'", or "signal 7" */
void add_sync_name(char **text, const struct trace *trace, uint32_t object, const char *noun);

#endif
