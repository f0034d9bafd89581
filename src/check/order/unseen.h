/* Which pairs of tasks might be ordered by what the trace lacks: another rank's rows, or those after a kill. */
#ifndef DEPVERIFY_CHECK_ORDER_UNSEEN_H
#define DEPVERIFY_CHECK_ORDER_UNSEEN_H

#include "check/order/graph.h"

/* The last step of graph_build. */
void mark_unseen_order(struct graph *graph);

/* Takes the positions of two unordered tasks. DOUBT_NONE if no such rows could order them. */
uint8_t doubt_of_unseen_order(const struct graph *graph, uint32_t first, uint32_t second);

#endif
