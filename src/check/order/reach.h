/* Does a come before b? Questions are asked one by one and answered together, which is far cheaper than one at a time.
 */
#ifndef DEPVERIFY_CHECK_ORDER_REACH_H
#define DEPVERIFY_CHECK_ORDER_REACH_H

#include "check/order/spine.h"
#include "check/order/sweep.h"

/* Starts out zeroed, and keeps its memory from one graph to the next. */
struct reach {
    const struct graph *graph;
    unsigned jobs;
    struct spine spine; /* along the longest path */

    struct question *open;
    struct round *rounds;
    struct sweep *sweeps;
    struct link *asked; /* only if the graph has signals */
    bool *answers, *undecided;
    bool answered;
};

void reach_start(struct reach *reach, const struct graph *graph, unsigned jobs);
void reach_release(struct reach *reach);
/* Lets another thread ask through `copy`, which is never started or released. */
void reach_share(struct reach *copy, const struct reach *reach, unsigned jobs);

/* Takes positions. Each comes before itself, and before no earlier one. */
void reach_ask(struct reach *reach, uint32_t from, uint32_t to);
/* One answer for each question since the last call, valid until the next question. */
const bool *reach_answer(struct reach *reach);

/* True if that answer is false only because it was too costly to find out. */
static inline bool reach_is_undecided(const struct reach *reach, size_t question)
{
    return question < arrlenu(reach->undecided) && reach->undecided[question];
}

static inline bool reach_can_be_shared(const struct reach *reach)
{
    return !reach->graph->signals;
}

/* The next three take the earlier position first, are true only if it comes before the other, and spare most questions.
 */
static inline bool reach_is_evident(const struct reach *reach, uint32_t from, uint32_t to)
{
    return reach->graph->chains[from] == reach->graph->chains[to] || spine_proves(&reach->spine, from, to);
}

/* By one edge, or by two through the only predecessor, which is mostly a join. */
static inline bool reach_is_direct(const struct graph *graph, uint32_t from, uint32_t to)
{
    const uint32_t *starts = &graph->predecessor_starts[to];
    return graph_edge(graph, from, to) != NO_RANK ||
           (starts[1] - starts[0] == 1 && graph_edge(graph, from, graph->predecessors[starts[0]]) != NO_RANK);
}

static inline bool reach_is_plain(const struct reach *reach, uint32_t from, uint32_t to)
{
    return reach_is_evident(reach, from, to) || reach_is_direct(reach->graph, from, to);
}

#endif
