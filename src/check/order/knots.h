/* Sets of stuck nodes that all wait for each other: the strongly connected components of what the replay left. */
#ifndef DEPVERIFY_CHECK_ORDER_KNOTS_H
#define DEPVERIFY_CHECK_ORDER_KNOTS_H

#include "check/order/draft.h"

/* The waits that count, beside edges. Those of flags and rendezvous can be met in one way only. */
enum waits { NO_WAITS, FIXED_WAITS, ALL_WAITS };

struct knots {
    enum waits waits;
    uint32_t *nodes;   /* knot by knot, each ascending and after those that it waits for */
    uint32_t *starts;  /* of each knot in `nodes`, and the end */
    uint32_t *of_node; /* NO_RANK for a node that can run */
};

struct knots find_knots(const struct graph *graph, enum waits waits);
void knots_free(struct knots *knots);
/* The needs of a node that count are those from need_starts[node] to here. */
uint32_t end_of_needs(const struct graph *graph, uint32_t node, enum waits waits);

/* hangs.c fills graph.hangs, given the knots of all waits. */
void find_hangs(struct graph *graph, const struct knots *knots);

#endif
