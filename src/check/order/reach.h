/* Does a reach b? Questions are asked one by one and answered together, which is far cheaper than one at a time. */
#ifndef DEPVERIFY_CHECK_REACH_H
#define DEPVERIFY_CHECK_REACH_H

#include "check/order/spine.h"

/* Starts out zeroed, and keeps its memory from one graph to the next. */
struct reach {
    const struct graph *graph;
    unsigned jobs;
    struct spine spine; /* along the longest path */

    struct spine trial;
    struct keyed *open;
    bool *answers;
    uint32_t *weights;
    struct sweep *sweeps;
    struct sweeper *sweepers;
    bool answered;
};

void reach_start(struct reach *reach, const struct graph *graph, unsigned jobs);
void reach_release(struct reach *reach);

/* Both take positions, and `from` is the earlier. */
void reach_ask(struct reach *reach, uint32_t from, uint32_t to);
/* One answer for each question since the last call, valid until the next question. */
const bool *reach_answer(struct reach *reach);

/* These two are true only if `from` reaches `to`, and spare most questions. The first sees chains and the spine, and
 * the second direct edges too. */
static inline bool reach_is_evident(const struct reach *reach, uint32_t from, uint32_t to)
{
    return reach->graph->chains[from] == reach->graph->chains[to] || spine_proves(&reach->spine, from, to);
}

static inline bool reach_is_plain(const struct reach *reach, uint32_t from, uint32_t to)
{
    return reach_is_evident(reach, from, to) || graph_edge(reach->graph, from, to) != NO_RANK;
}

#endif
