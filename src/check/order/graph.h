/* The order that a stretch of batches states, with its tasks numbered by their position in replay order. */
#ifndef DEPVERIFY_CHECK_GRAPH_H
#define DEPVERIFY_CHECK_GRAPH_H

#include "trace/trace.h"

#define NO_POSITION UINT32_MAX

/* One batch, or several that overlap: in turn within a lane, and in no order across lanes. */
struct stretch {
    uint32_t first_batch, batch_count;
};

/* A batch's nodes are its join points, then its tasks, then the barrier that ends it if a batch follows it. */
struct batch_nodes {
    struct key_index joins, tasks;
    uint32_t first;
};

struct link {
    uint32_t from, to;
};

/* A task that waits for the next one: through `use` if that is set, else as `edge` says. */
struct hang_step {
    uint32_t batch;
    enum { BY_EDGE, BY_STREAM, BY_BATCH } edge;
    int64_t task;
    const struct signal_use *use;
    uint64_t reached, total; /* what the signal, flag or rendezvous gets to, and would if nothing hung */
};

/* Why tasks can never finish: a circle of them, or one that waits for more than there is. */
struct hang {
    struct hang_step *steps; /* none for a circle of join points */
    uint32_t batch;
    bool is_circle;
    uint32_t *arrived; /* if not, the ranks that did their part, ascending */
};

struct dangling_edge {
    uint32_t batch;
    struct edge edge;
};

/* Starts out zeroed, and keeps its memory from one stretch to the next. */
struct graph {
    const struct trace *trace;
    struct stretch stretch;
    struct batch_nodes *batches;
    uint32_t node_count, task_count;

    uint32_t size;       /* every node has a position */
    uint32_t *positions; /* by node */
    uint32_t *nodes;     /* by position */
    /* By position. Predecessors are ascending, and always come earlier. */
    uint32_t *predecessor_starts, *predecessors;
    uint32_t *chains; /* of two positions on one chain, the earlier reaches the later */
    uint32_t chain_count;

    /* Positions before this one are a possible run. The rest are on or after a hang: each circle is laid out in a row
     * that keeps every path, and a wait that is never met follows all that it waits for. */
    uint32_t first_stuck;
    struct hang *hangs; /* left to the scope, so that findings can point to them */
    struct dangling_edge *dangling_edges;
    uint8_t *crossings; /* this and the next are unseen.c's */
    bool was_killed;

    bool has_uncertain_edges; /* they count as real until graph_keep_certain */
    struct signals *signals;  /* NULL unless there is order that the edges do not hold: see hold.h */

    bool keeps_links, keeps_counters, ignores_signals; /* set before graph_build */
    struct draft *draft;
};

void graph_build(struct graph *graph, const struct trace *trace, struct stretch stretch);
/* Drops the uncertain edges. Positions stay, and chains do not. */
void graph_keep_certain(struct graph *graph);

/* Frees what only looks tasks up by id, in a stretch of one batch. */
void graph_forget_ids(struct graph *graph);
void graph_release(struct graph *graph);

/* NO_RANK if the batch has no such task. */
uint32_t graph_node(const struct graph *graph, size_t batch, int64_t task);
/* Negative for a join point, and NO_TASK for a barrier and for the nodes that stand for signals. */
int64_t graph_task(const struct graph *graph, uint32_t node);
uint32_t graph_batch(const struct graph *graph, uint32_t node);

static inline bool graph_finishes(const struct graph *graph, uint32_t node)
{
    return graph->positions[node] < graph->first_stuck;
}

static inline uint32_t batch_with_row(const struct trace *trace, const struct table *table, uint32_t row)
{
    uint32_t low = 0;
    for (uint32_t count = (uint32_t)arrlenu(trace->batches); count > 0; count /= 2)
        low += table_start(table, low + count / 2 + 1) <= row ? count - count / 2 : 0;
    return low;
}

static inline bool graph_is_task(const struct graph *graph, uint32_t node)
{
    return graph_task(graph, node) >= 0;
}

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
