/* The order that edges cannot hold. A wait for 1 on a counter that two tasks add to comes after neither of them, but
 * after all that comes before both. This takes it from the definition: hold one task unfinished, and see what starts.
 */
#ifndef DEPVERIFY_CHECK_ORDER_HOLD_H
#define DEPVERIFY_CHECK_ORDER_HOLD_H

#include "check/order/graph.h"

enum order_answer { UNORDERED, ORDERED, ORDER_UNDECIDED };

/* NULL if the graph's edges say it all. It is valid as long as they stay. */
struct signals *signals_new(const struct graph *graph);
void signals_free(struct signals *signals);

/* Answers for each pair of positions, which no path joins, whether `from` comes before `to`. All calls on a graph share
 * one budget of work, so they must come one after another. */
void hold_answer(const struct graph *graph, const struct link *pairs, size_t count, uint8_t *answers);

#endif
