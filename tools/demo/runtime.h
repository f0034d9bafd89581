/* A small task runtime for tiled matrices. Kernels say what each task touches, and it works out the edges. */
#ifndef DEPVERIFY_DEMO_RUNTIME_H
#define DEPVERIFY_DEMO_RUNTIME_H

#include <depverify/depverify.h>

enum { MAX_OPERANDS = 3, WORKSPACE_SIDE = 64 };

struct runtime_options {
    unsigned threads;      /* 0 runs each task as it is submitted and records nothing: the serial reference */
    unsigned dropped_edge; /* edges are numbered from 1 in the order in which they are stitched; 0 drops none */
    bool lists_edges;
};

struct tensor {
    float *values;
    unsigned rows, columns;
    unsigned tile_rows, tile_columns;

    /* The runtime's own. */
    int32_t slot;       /* DEPV_NO_SLOT for workspace */
    struct cell *cells; /* who used each tile last */
    unsigned lifetime;  /* how often this workspace has been handed out */
    struct tensor *next;
};

struct operand {
    depv_access access;
    struct tensor *tensor;
    unsigned row, column, rows, columns;
};

static inline float *element(const struct operand *operand, unsigned row, unsigned column)
{
    return &operand->tensor->values[(operand->row + row) * operand->tensor->columns + operand->column + column];
}

typedef void task_body(const struct operand *operands);

struct runtime *runtime_start(struct runtime_options options);
void runtime_stop(struct runtime *runtime);
unsigned runtime_edge_count(const struct runtime *runtime);

/* It starts as zeros and lives as long as the runtime. */
struct tensor *runtime_tensor(struct runtime *runtime, const char *name, depv_role role, unsigned rows,
                              unsigned columns, unsigned tile_rows, unsigned tile_columns);

/* A square of scratch memory. There are few, so each is handed out again while its last users may still run. */
struct tensor *runtime_workspace(struct runtime *runtime, const char *name);

/* Starts an instance of a function, whose operations are the tasks submitted next. The name must stay valid. */
void runtime_call(struct runtime *runtime, const char *function);

/* Operands that are not used have no tensor. */
void runtime_submit(struct runtime *runtime, task_body *body, const struct operand operands[MAX_OPERANDS],
                    const char *label, const char *file, unsigned line);
#define SUBMIT(runtime, body, ...) \
    runtime_submit(runtime, body, (struct operand[MAX_OPERANDS]){__VA_ARGS__}, #body, __FILE__, __LINE__)

/* Waits for every task, and so ends the batch. */
void runtime_wait(struct runtime *runtime);

#endif
