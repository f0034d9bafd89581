/* One batch's edges as people see them: from task to task, each with its kind. Order passes through join points, and
 * none is ever named. Unlike reach.h, it also knows the tasks that are on or after a cycle. */
#ifndef DEPVERIFY_CHECK_PATHS_H
#define DEPVERIFY_CHECK_PATHS_H

#include "check/order/graph.h"

enum side { BEFORE, AFTER };

struct hop {
    uint32_t node;
    uint16_t kind; /* a place in trace.edge_kinds */
    bool passes_join;
};

/* Starts out zeroed, and keeps its memory from one batch to the next. */
struct paths {
    struct graph graph;
    uint32_t first_task; /* the nodes below it are join points */
    struct arc *arcs[2]; /* by side */
    uint32_t *starts[2];
    uint32_t *visits, visit;
    struct hop *hops, *joins;
    bool is_cut; /* the last call of neighbours_of left some out */
};

/* Numbers the batch's nodes and finds their replay order; paths_link must follow before the other calls. */
void paths_place(struct paths *paths, const struct trace *trace, size_t batch);
void paths_link(struct paths *paths);

/* Up to `most` tasks next to a node, as an stb_ds array that is valid until the next call. Of those behind join
 * points, it leaves out the ones that are plainly ordered through another. */
const struct hop *neighbours_of(struct paths *paths, uint32_t node, enum side side, size_t most);
/* Join points can put every task next to every other. This `most` keeps a walk over the whole batch linear. */
size_t most_neighbours_in_walk(const struct paths *paths, uint32_t node);

/* The hops after `from`, as an stb_ds array; NULL if there is no path. */
struct hop *shortest_path(struct paths *paths, uint32_t from, uint32_t to);

#endif
