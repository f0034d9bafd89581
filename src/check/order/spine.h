/* One path through the graph, and where each position joins and leaves it. If a joins it no later than b leaves it,
 * a reaches b; and if either lies on the path, that is the only way. */
#ifndef DEPVERIFY_CHECK_SPINE_H
#define DEPVERIFY_CHECK_SPINE_H

#include "check/order/graph.h"

struct spine {
    uint32_t *joins;  /* 1 + the first position on the path that this one reaches; UINT32_MAX if none */
    uint32_t *leaves; /* 1 + the last position on the path that reaches this one; 0 if none */
    uint32_t *path;
};

/* Takes the heaviest path among positions `first` to `last`, and labels only those. NULL weighs each position 1. */
void spine_fit(struct spine *spine, const struct graph *graph, uint32_t first, uint32_t last, const uint32_t *weights);
void spine_free(struct spine *spine);

static inline bool spine_proves(const struct spine *spine, uint32_t from, uint32_t to)
{
    return spine->joins[from] <= spine->leaves[to];
}

/* What reaches `from` would reach `to`, and what `to` reaches would be reached from `from`. */
static inline bool spine_refutes(const struct spine *spine, uint32_t from, uint32_t to)
{
    return spine->leaves[from] > spine->leaves[to] || spine->joins[from] > spine->joins[to];
}

#endif
