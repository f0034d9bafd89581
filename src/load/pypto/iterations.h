/* Follows the roots that a launch ran through the kernel's loops. Only literal bounds are known, so one root may lead
 * to the next in several ways. */
#ifndef DEPVERIFY_LOAD_PYPTO_ITERATIONS_H
#define DEPVERIFY_LOAD_PYPTO_ITERATIONS_H

#include "load/pypto/control_flow.h"

/* What may lie between two roots. */
enum {
    PASSES_NOTHING = 1, /* but the end of a batch, perhaps: they are in one iteration of a parallel loop, or in none */
    PASSES_MARKER = 2,  /* an iteration ends or begins, and no barrier holds the next back */
    PASSES_BARRIER = 4,
    PASSES_ANYTHING = 7,
};

enum { NO_TRIP = 0 };

/* One pass through a loop's body. */
struct trip {
    uint32_t loop, outer; /* a statement, and the trip around this one or NO_TRIP */
    uint32_t number;      /* from 0 */
    bool is_counted;      /* otherwise `number` may be wrong */
};

/* Starts with `flow` alone. */
struct iterations {
    const struct control_flow *flow;
    struct trip *trips;
    uint32_t root, trip; /* the statement that ran last, or NO_STATEMENT before a launch, and its innermost trip */
};

/* Moves on to the next root, and returns what may have been passed on the way, or 0 if no way leads there. `likely`
 * narrows that down, unless nothing would be left. */
unsigned advance_to_root(struct iterations *iterations, uint32_t root, bool starts_batch, unsigned likely);
/* False if the launch, which has run a root, was bound to run another. */
bool may_finish(const struct iterations *iterations);

#endif
