/* One run of an operator while a configuration is in force. */
#ifndef DEPVERIFY_OPS_EXECUTION_H
#define DEPVERIFY_OPS_EXECUTION_H

#include "ops/describe/arguments.h"
#include "ops/dump/values.h"

/* A tensor that the configuration lets through and that can be read. */
struct subject {
    struct position position;
    uint32_t format;
    struct values values;
    bool held; /* the values are a copy that the execution owns */
};

struct execution {
    const depv_op *op;
    struct session *session;
    struct device device;
    uint64_t step;
    uint64_t time; /* microseconds since 1970, and no other execution's */
    bool selected; /* by the configuration's models, layers and ranges */

    struct argument *arguments;
    struct subject *subjects;
    size_t subject_count;
    struct execution *next_running; /* see watcher.h */
};

#endif
