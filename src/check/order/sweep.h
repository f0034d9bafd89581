/* Which of up to 256 targets does each position come before? A sweep goes backwards through the replay order with a
 * bit for each target, and visits only their ancestors. */
#ifndef DEPVERIFY_CHECK_ORDER_SWEEP_H
#define DEPVERIFY_CHECK_ORDER_SWEEP_H

#include "check/order/graph.h"

enum { SWEEP_TARGETS = 256, WORD_BITS = 64 };

typedef uint64_t target_set __attribute__((vector_size(SWEEP_TARGETS / 8), aligned(8)));

/* A target may be several positions, and what comes before any of them comes before it. */
struct target {
    uint32_t position, number;
    uint32_t earliest; /* nothing before it is asked about; the same for all of one number */
};

/* Starts out zeroed. Its arrays count backwards from `last`, so that every sweep uses the same warm memory. */
struct sweep {
    uint32_t last;
    target_set *sets; /* packed, since most sweeps reach few of the positions that they span */
    uint32_t *set_numbers, set_count;
    uint64_t *reached;
    char gap[CACHE_LINE];
};

/* Returns what is left of `budget`, in edges followed. If that is negative the sweep is unfinished and says nothing. */
int64_t sweep_back(struct sweep *sweep, const struct graph *graph, const struct target *targets, size_t count,
                   int64_t budget);
void sweep_release(struct sweep *sweep);

/* The targets that `position` comes before, or NULL for none. It must not precede every target's `earliest`. */
static inline const target_set *swept_targets(const struct sweep *sweep, uint32_t position)
{
    uint32_t place = sweep->last - position;
    bool is_reached = position <= sweep->last && sweep->reached[place / WORD_BITS] >> place % WORD_BITS & 1;
    return is_reached ? &sweep->sets[sweep->set_numbers[place]] : NULL;
}

static inline bool has_target(const target_set *set, unsigned target)
{
    return set && (*set)[target / WORD_BITS] >> target % WORD_BITS & 1;
}

#endif
