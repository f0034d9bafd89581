/* For rules that come down to "this task must come before that one". */
#ifndef DEPVERIFY_CHECK_RULES_NEEDS_H
#define DEPVERIFY_CHECK_RULES_NEEDS_H

#include "check/order/reach.h"
#include "trace/flaw.h"

struct needs {
    struct reach *reach;
    struct flaw **flaws;
    void (*note_reversed)(struct flaw *flaw); /* may be NULL: for a flaw whose second task comes before its first */
    struct flaw *pending;
    struct link *pairs;
};

/* True if there is no need to call need_order. */
static inline bool is_met(const struct needs *needs, uint32_t from, uint32_t to)
{
    return from <= to && reach_is_plain(needs->reach, from, to);
}

/* Adds the flaw, by the end of settle_needs, unless position `from` comes before `to`. */
void need_order(struct needs *needs, uint32_t from, uint32_t to, struct flaw flaw);
void settle_needs(struct needs *needs);

#endif
