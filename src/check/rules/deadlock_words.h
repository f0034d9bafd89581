#ifndef DEPVERIFY_CHECK_RULES_DEADLOCK_WORDS_H
#define DEPVERIFY_CHECK_RULES_DEADLOCK_WORDS_H

#include "check/order/graph.h"
#include "trace/flaw.h"

/* The trace of a rank that blocks ends there, so in a killed job a circle shows as waits that nothing meets. */
struct deadlock {
    const struct hang *hang;
    struct deadlock *behind; /* the one that holds up `owing_rank`, which this one waits for; may be NULL */
    uint32_t owing_rank;
    bool comes_round, is_told_elsewhere;
};

/* The flaw points to it. */
struct flaw flaw_of_deadlock(const struct deadlock *deadlock);

bool is_at_rendezvous(const struct deadlock *deadlock);
/* True for a rendezvous with as many parties as the job has ranks. */
bool has_every_rank(const struct trace *trace, const struct signal_use *use);
/* The ranks of the job that did their part for an unmet wait, or those that did not, as a new array. */
uint32_t *ranks_that(const struct trace *trace, const struct hang *hang, bool arrived);

#endif
