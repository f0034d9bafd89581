/* An operator's inputs, outputs and workspaces in one order, each with its address and window worked out. */
#ifndef DEPVERIFY_OPS_ARGUMENTS_H
#define DEPVERIFY_OPS_ARGUMENTS_H

#include "ops/describe/position.h"
#include "ops/describe/window.h"

struct argument {
    struct position position;
    const depv_tensor *tensor; /* the operator's own, or `resolved` */
    int64_t slot;              /* in the argument table, or NO_SLOT */
    struct window window;
    const char *problem;  /* NULL, or why the window is WINDOW_NONE although the tensor is in use */
    depv_tensor resolved; /* a copy, if the argument table or a reference changes the tensor */
};

struct argument_walk {
    const depv_op *op;
    struct position next;
    size_t next_slot;
};

/* Returns NULL if the operator can be walked, or what is wrong with it. */
const char *dv_op_problem(const depv_op *op);

bool dv_next_argument(struct argument_walk *walk, struct argument *argument);

static inline size_t argument_count(const depv_op *op)
{
    return op->input_count + op->output_count + op->workspace_count;
}

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

#endif
