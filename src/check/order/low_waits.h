/* Whether two unordered tasks were meant to be ordered by a wait for a signal, whose value is too low. */
#ifndef DEPVERIFY_CHECK_ORDER_LOW_WAITS_H
#define DEPVERIFY_CHECK_ORDER_LOW_WAITS_H

#include "trace/vocabulary.h"

struct raised_wait {
    struct party waiter;
    uint32_t object;
    uint64_t from, to;
    bool is_reversed; /* it puts the second task before the first */
};

/* The trace must keep its edges. Its order is built at the first question. */
struct low_waits *low_waits_new(const struct trace *trace);

/* Finds a wait of either task, or shortly before it on its stream, that would order the two if it were raised, and
 * would still be met. Any thread may ask. */
bool wait_to_raise(struct low_waits *waits, struct party first, struct party second, struct raised_wait *raised);
/* True if `first` cannot finish before `second` starts, as in one rendezvous, so that waiting for it would hang. */
bool must_overlap(struct low_waits *waits, struct party first, struct party second);

#endif
