/* A batch, or the tasks around some of its own, for Graphviz. */
#ifndef DEPVERIFY_REPORT_DOT_H
#define DEPVERIFY_REPORT_DOT_H

#include "check/check.h"
#include "check/order/paths.h"

#include <stdio.h>

struct drawing {
    const struct outcome *outcome;
    struct paths *paths;     /* of the batch, linked */
    const uint32_t *centres; /* an stb_ds array of nodes; empty for the whole batch */
    size_t depth;            /* how many edges away from them a task may be */
    size_t task_count;       /* set to how many were drawn */
};

/* The trace's names must be loaded. */
void write_dot(FILE *file, struct drawing *drawing);

#endif
