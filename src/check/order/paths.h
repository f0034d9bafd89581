/* Order as people see it: from task to task, each step with its kind. It passes through join points, barriers and
 * signals, and none of their nodes is ever named. Unlike a graph's predecessors, it has each cycle as the trace has. */
#ifndef DEPVERIFY_CHECK_PATHS_H
#define DEPVERIFY_CHECK_PATHS_H

#include "check/order/graph.h"

enum side { BEFORE, AFTER };

struct hop {
    uint32_t node;
    uint16_t kind; /* a place in trace.edge_kinds, unless the paths span a stretch: see hop_kind */
    bool passes_join;
    bool is_one_of_several;       /* other tasks could meet the wait in its place */
    const struct signal_use *use; /* a wait that it passes through, for its object and value; may be NULL */
};

/* Starts out zeroed, and keeps its memory from one batch to the next. */
struct paths {
    struct graph graph;
    uint32_t first_task; /* in one batch, the nodes below it are join points */
    bool *are_tasks;     /* by node */
    struct arc *arcs[2]; /* by side */
    uint32_t *starts[2];
    uint32_t *visits, visit;
    struct hop *hops, *joins;
    bool is_cut;           /* the last call of neighbours_of left some out */
    bool takes_any_update; /* lets hops be one of several; set it only for tasks that are known to be ordered */
};

/* Either builds the graph: of one batch's edges alone, or of all the order in a stretch. paths_link must follow before
 * the calls below. */
void paths_place(struct paths *paths, const struct trace *trace, size_t batch);
void paths_place_stretch(struct paths *paths, const struct trace *trace, struct stretch stretch);
void paths_link(struct paths *paths);

/* The kind of its edge, or "barrier", "signal", "flag" or "rendezvous". */
const char *hop_kind(const struct paths *paths, const struct hop *hop);

/* Up to `most` tasks next to a node, as an stb_ds array that is valid until the next call. Of those behind join
 * points, it leaves out the ones that are plainly ordered through another. */
const struct hop *neighbours_of(struct paths *paths, uint32_t node, enum side side, size_t most);
/* Join points can put every task next to every other. This `most` keeps a walk over the whole batch linear. */
size_t most_neighbours_in_walk(const struct paths *paths, uint32_t node);

/* The hops after `from`, as an stb_ds array; NULL if there is no path. */
struct hop *shortest_path(struct paths *paths, uint32_t from, uint32_t to);

#endif
