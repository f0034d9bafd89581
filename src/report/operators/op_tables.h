/* The operator tables of a run, read back into the terms in which they were described. It all lives in the scope. */
#ifndef DEPVERIFY_REPORT_OP_TABLES_H
#define DEPVERIFY_REPORT_OP_TABLES_H

#include "base/containers.h"
#include "depverify/op_types.h"
#include "format/op_format.h"

enum { NOT_GIVEN = -1 };

/* Text is matched as by the shell. What is NULL or NOT_GIVEN lets every operator through. */
struct op_filter {
    const char *name, *type, *model;
    int64_t batch, task, stream;
    uint64_t address; /* 0, or a byte that the operator reads or writes */
};

#define EVERY_OPERATOR ((struct op_filter){.batch = NOT_GIVEN, .task = NOT_GIVEN, .stream = NOT_GIVEN})

/* Every text is safe to print, and "" where the table has none. */
struct listed_op {
    uint32_t batch, line;
    int64_t task;
    depv_op op; /* with its references and argument table already resolved */
    const char *hf32, *state;
    bool has_ids; /* device, stream and task */
    int64_t model_id, context, mix_blocks;
};

struct listed_alert {
    uint64_t number;
    uint32_t batch;
    int64_t task;
    enum alert_kind kind;
    const char *message;
};

/* Operators are in program order, and alerts in the order in which they were raised. */
struct op_tables {
    struct listed_op *ops;
    struct listed_alert *alerts;
    size_t unfiltered_count;
    bool imported;
    bool has_states; /* an imported capture has none if it was taken at level 0 */
};

/* `path` is a run directory or its dump folder. Fails on unusable input. */
struct op_tables read_op_tables(const char *path, const struct op_filter *filter);

#endif
