/* What plainly comes before one task, as a test for a whole group of positions at once. It may miss order, and never
 * invents any. */
#ifndef DEPVERIFY_CHECK_ORDER_PAST_H
#define DEPVERIFY_CHECK_ORDER_PAST_H

#include "check/order/reach.h"

#define MIXED_CHAINS UINT32_MAX
enum { MOST_ANCHORS = 8 };

/* Stands for a group of positions. */
struct frontier {
    uint32_t latest;
    uint32_t joins; /* where the last of them joins the spine */
    uint32_t chain; /* the one that they are all on, or MIXED_CHAINS */
};

struct past {
    uint32_t leaves; /* where the task leaves the spine */
    uint32_t anchor_count;
    struct anchor {
        uint32_t position, chain;
    } anchors[MOST_ANCHORS]; /* the task itself, then ancestors a few edges away */
};

static inline struct frontier frontier_of(const struct reach *reach, uint32_t position)
{
    return (struct frontier){position, reach->spine.joins[position], reach->graph->chains[position]};
}

static inline void widen_frontier(struct frontier *frontier, struct frontier added)
{
    frontier->latest = GREATER(frontier->latest, added.latest);
    frontier->joins = GREATER(frontier->joins, added.joins);
    frontier->chain = frontier->chain == added.chain ? added.chain : MIXED_CHAINS;
}

static inline void prefetch_past(const struct reach *reach, uint32_t position)
{
    __builtin_prefetch(&reach->spine.joins[position]);
    __builtin_prefetch(&reach->spine.leaves[position]);
    __builtin_prefetch(&reach->graph->chains[position]);
    __builtin_prefetch(&reach->graph->predecessor_starts[position]);
}

static inline void start_past(struct past *past, const struct reach *reach, uint32_t position)
{
    past->leaves = reach->spine.leaves[position];
    past->anchors[0] = (struct anchor){position, reach->graph->chains[position]};
    past->anchor_count = 1;
}

static inline void add_near_ancestors(struct past *past, const struct graph *graph)
{
    for (uint32_t i = 0; i < past->anchor_count; i++) {
        const uint32_t *starts = &graph->predecessor_starts[past->anchors[i].position];
        for (uint32_t edge = starts[1]; edge-- > starts[0] && past->anchor_count < MOST_ANCHORS;)
            past->anchors[past->anchor_count++] =
                (struct anchor){graph->predecessors[edge], graph->chains[graph->predecessors[edge]]};
    }
}

/* The cheapest part of past_holds. */
static inline bool spine_holds(const struct past *past, struct frontier frontier)
{
    return frontier.joins <= past->leaves;
}

static inline bool past_holds(const struct past *past, struct frontier frontier)
{
    bool holds = spine_holds(past, frontier);
    for (uint32_t i = 0; !holds && frontier.chain != MIXED_CHAINS && i < past->anchor_count; i++)
        holds = past->anchors[i].chain == frontier.chain && past->anchors[i].position >= frontier.latest;
    return holds;
}

#endif
