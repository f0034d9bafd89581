#ifndef DEPVERIFY_CHECK_STRETCHES_H
#define DEPVERIFY_CHECK_STRETCHES_H

#include "check/order/graph.h"

/* The batches that overlap with this one, itself included. */
struct stretch stretch_around(const struct trace *trace, size_t batch);

/* Calls `visit` for each stretch, side by side on threads numbered by `worker`. It may use `jobs` threads itself. */
void visit_stretches(const struct trace *trace,
                     void (*visit)(void *context, unsigned worker, struct stretch stretch, unsigned jobs),
                     void *context);

#endif
