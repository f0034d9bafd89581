/* The order that a stretch of batches states, with its tasks numbered by their position in replay order. */
#ifndef DEPVERIFY_CHECK_GRAPH_H
#define DEPVERIFY_CHECK_GRAPH_H

#include "trace/trace.h"

#define NO_POSITION UINT32_MAX

/* One batch, or several that overlap: in turn within a lane, and in no order across lanes. */
struct stretch {
    uint32_t first_batch, batch_count;
};

/* A batch's nodes are its join points, then its tasks, then, in a stretch of several, the barrier that ends it. */
struct batch_nodes {
    struct key_index joins, tasks;
    uint32_t first;
};

struct link {
    uint32_t from, to;
};

/* Starts out zeroed, and keeps its memory from one stretch to the next. */
struct graph {
    const struct trace *trace;
    struct stretch stretch;
    struct batch_nodes *batches;
    uint32_t node_count, task_count;

    uint32_t size;       /* positions; nodes on or after a cycle have none */
    uint32_t *positions; /* by node */
    uint32_t *nodes;     /* by position */
    /* By position. Predecessors are ascending, and always come earlier. */
    uint32_t *predecessor_starts, *predecessors;
    uint32_t *chains; /* of two positions on one chain, the earlier reaches the later */

    struct link *links;
    uint32_t *stream_parents, *successor_starts, *successors, *waiting, *ready;
};

/* Adds to `remarks` the dangling edges, and a cycle if there is one. */
void graph_build(struct graph *graph, const struct trace *trace, struct stretch stretch, struct remark **remarks);

/* Frees what only looks tasks up by id, in a stretch of one batch. */
void graph_forget_ids(struct graph *graph);
void graph_release(struct graph *graph);

/* NO_RANK if the batch has no such task. */
uint32_t graph_node(const struct graph *graph, size_t batch, int64_t task);
/* Negative for a join point, and NO_TASK for a barrier. */
int64_t graph_task(const struct graph *graph, uint32_t node);
uint32_t graph_batch(const struct graph *graph, uint32_t node);

static inline uint32_t graph_position(const struct graph *graph, size_t batch, int64_t task)
{
    uint32_t node = graph_node(graph, batch, task);
    return node == NO_RANK ? NO_POSITION : graph->positions[node];
}

/* The edge's first place in `predecessors`, or NO_RANK. */
static inline uint32_t graph_edge(const struct graph *graph, uint32_t from, uint32_t to)
{
    uint32_t low = graph->predecessor_starts[to], end = graph->predecessor_starts[to + 1];
    for (uint32_t count = end - low; count > 0; count /= 2)
        low += graph->predecessors[low + count / 2] < from ? count - count / 2 : 0;
    return low < end && graph->predecessors[low] == from ? low : NO_RANK;
}

#define FOR_EACH_PREDECESSOR(predecessor, graph, position)                                                        \
    for (const uint32_t *(predecessor) = (graph)->predecessors + (graph)->predecessor_starts[position],           \
                        *predecessor##_end = (graph)->predecessors + (graph)->predecessor_starts[(position) + 1]; \
         (predecessor) != predecessor##_end; (predecessor)++)

#endif
