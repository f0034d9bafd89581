#include "check/rules/needs.h"

enum { MOST_PENDING = 1 << 16 };

void need_order(struct needs *needs, uint32_t from, uint32_t to, struct flaw flaw)
{
    arrput(needs->pending, flaw);
    arrput(needs->pairs, ((struct link){from, to}));
    if (arrlenu(needs->pending) == MOST_PENDING)
        settle_needs(needs);
}

/* Only the earlier of two positions can come before the other, so one question tells both ways. */
void settle_needs(struct needs *needs)
{
    FOR_EACH (pair, needs->pairs)
        reach_ask(needs->reach, LESSER(pair->from, pair->to), GREATER(pair->from, pair->to));
    const struct graph *graph = needs->reach->graph;
    const bool *are_ordered = reach_answer(needs->reach);
    for (size_t i = 0; i < arrlenu(needs->pairs); i++) {
        struct flaw flaw = needs->pending[i];
        struct link pair = needs->pairs[i];
        bool may_hold = pair.from <= pair.to;
        if (may_hold && are_ordered[i])
            continue;
        if (may_hold && reach_is_undecided(needs->reach, i) && !flaw.doubt)
            flaw.doubt = DOUBT_COSTLY_ORDER;
        /* The signal that orders them may be among the rows that were still to come. */
        if (graph->trace->is_unclosed && GREATER(pair.from, pair.to) >= graph->first_stuck && !flaw.doubt)
            flaw.doubt = DOUBT_NOT_CLOSED;
        if (are_ordered[i] && needs->note_reversed)
            needs->note_reversed(&flaw);
        arrput(*needs->flaws, flaw);
    }
    arrfree(needs->pending);
    arrfree(needs->pairs);
}
