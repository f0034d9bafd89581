#include "check/rules/needs.h"

#include "check/order/unseen.h"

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
        /* More rows only add order, so they cannot mend the opposite one, unless a hang is what gives that. */
        if (!flaw.doubt && (!are_ordered[i] || pair.from >= graph->first_stuck))
            flaw.doubt = doubt_of_unseen_order(graph, pair.from, pair.to);
        if (are_ordered[i] && needs->note_reversed)
            needs->note_reversed(&flaw);
        arrput(*needs->flaws, flaw);
    }
    arrfree(needs->pending);
    arrfree(needs->pairs);
}
