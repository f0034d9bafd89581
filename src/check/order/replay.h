/* The second half of graph_build. */
#ifndef DEPVERIFY_CHECK_REPLAY_H
#define DEPVERIFY_CHECK_REPLAY_H

#include "check/order/graph.h"

enum { MAX_NODES = 1 << 30 };
/* Set in a link's `from` if its tasks follow each other on a stream. */
#define ON_ONE_STREAM (UINT32_C(1) << 31)

/* Turns the graph's links into positions, predecessors and chains. */
void replay(struct graph *graph, struct remark **remarks);

#endif
