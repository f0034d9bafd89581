/* Each threshold is first taken to follow the updates that met it in the replay. That holds in every run if they leave
 * nothing to spare and all later updates come after the threshold, or if each update comes after the one before.
 *
 * The test may lean on the very edges that it tests, as long as all pass: the first threshold that some run passed
 * without its updates would have had no others to be met by. So whatever fails is opened, and the rest tested again. */
#include "base/thresholds.h"
#include "check/order/draft.h"
#include "check/order/reach.h"

/* Does this update come after that threshold? */
struct claim {
    uint32_t update, threshold;
};

static uint32_t end_of_runnable(const struct graph *graph, const struct counter *counter)
{
    uint32_t end = counter[1].first_update;
    while (end > counter->first_update && graph->draft->updates[end - 1].at >= graph->first_stuck)
        end--;
    return end;
}

static bool lies_on_one_chain(const struct graph *graph, const struct counter *counter)
{
    const struct update *updates = graph->draft->updates;
    for (uint32_t i = counter->first_update + 1, end = end_of_runnable(graph, counter); i < end; i++)
        if (graph->chains[updates[i].at] != graph->chains[updates[i - 1].at])
            return false;
    return true;
}

/* As a rendezvous does, and most counters that are used once. */
static bool needs_every_update(const struct graph *graph, const struct counter *counter)
{
    uint64_t total = 0;
    for (uint32_t i = counter->first_update; i < counter[1].first_update; i++) {
        const struct signal_use *use = use_at(graph, graph->draft->updates[i].use);
        total = use->operation == SIGNAL_RAISE ? UINT64_MAX : value_after(total, use);
    }
    return total < UINT64_MAX && threshold_value(graph, counter->first_threshold) >= total;
}

/* Takes out the counters whose updates each come after the one before. A few pairs rule most out, so they go first. */
static void drop_serial(struct reach *reach, uint32_t *numbers)
{
    static const uint32_t most_pairs[] = {1, 16, UINT32_MAX};
    const struct graph *graph = reach->graph;
    const struct update *updates = graph->draft->updates;
    bool *is_tangled = NEW_ZEROED(bool, arrlenu(graph->draft->counters));
    uint32_t *asked = NULL;
    for (size_t pass = 0; pass < COUNT_OF(most_pairs); pass++) {
        arrclear(asked);
        FOR_EACH (number, numbers) {
            const struct counter *counter = &graph->draft->counters[*number];
            uint32_t first = counter->first_update, end = is_tangled[*number] ? first : end_of_runnable(graph, counter);
            for (uint32_t i = first; i + 1 < end && i - first < most_pairs[pass]; i++) {
                reach_ask(reach, updates[i].at, updates[i + 1].at);
                arrput(asked, *number);
            }
        }
        const bool *is_ordered = reach_answer(reach);
        FOR_EACH (number, asked)
            is_tangled[*number] |= !is_ordered[number - asked];
    }
    size_t kept = 0;
    FOR_EACH (number, numbers)
        if (is_tangled[*number])
            numbers[kept++] = *number;
    arrtruncate(numbers, kept);
    arrfree(asked);
    mem_free(is_tangled);
}

/* Opens the thresholds that one of their updates could be left out of, and returns how many. */
static size_t open_if_spare(struct graph *graph, const struct counter *counter)
{
    struct draft *draft = graph->draft;
    uint32_t next = counter->first_update, end = end_of_runnable(graph, counter), raises = 0;
    for (uint32_t i = next; i < end; i++)
        raises += use_at(graph, draft->updates[i].use)->operation == SIGNAL_RAISE;
    bool is_mixed = raises && raises < end - next;
    uint64_t value = 0, least = UINT64_MAX;
    size_t opened = 0;
    for (uint32_t i = counter->first_threshold;
         i < counter[1].first_threshold && threshold_position(graph, i) < graph->first_stuck; i++) {
        struct threshold *threshold = &draft->thresholds[i];
        for (; next < threshold->end_update; next++) {
            const struct signal_use *use = use_at(graph, draft->updates[next].use);
            value = value_after(value, use);
            least = LESSER(least, amount_of(use, false));
        }
        bool has_spare = is_mixed || (!raises && (value == UINT64_MAX || value - threshold_value(graph, i) >= least));
        opened += has_spare && !threshold->is_open;
        threshold->is_open |= has_spare;
    }
    return opened;
}

/* An update that comes after one threshold comes after all lower ones, so each needs one claim. */
static void add_claims(const struct graph *graph, const struct counter *counter, struct claim **claims)
{
    const struct threshold *all = graph->draft->thresholds;
    uint32_t end = end_of_runnable(graph, counter);
    for (uint32_t i = counter[1].first_threshold; i-- > counter->first_threshold;)
        for (; !all[i].is_open && end > all[i].end_update; end--)
            arrput(*claims, ((struct claim){end - 1, i}));
}

/* Where a claim fails it is tried on lower thresholds, in growing strides, and those on the way are opened. */
static size_t open_if_overtaken(struct graph *graph, struct reach *reach, struct claim *claims, bool trusts_claims)
{
    enum { STRIDE_GROWTH = 8 };
    struct draft *draft = graph->draft;
    uint32_t *to_open = NEW_ZEROED(uint32_t, arrlenu(draft->thresholds)); /* how many, from this one down */
    for (uint64_t stride = trusts_claims ? 1 : UINT32_MAX; arrlenu(claims); stride *= STRIDE_GROWTH) {
        FOR_EACH (claim, claims)
            reach_ask(reach, threshold_position(graph, claim->threshold), draft->updates[claim->update].at);
        const bool *holds = reach_answer(reach);
        size_t kept = 0;
        FOR_EACH (claim, claims) {
            if (holds[claim - claims] && trusts_claims)
                continue;
            uint32_t below = claim->threshold - draft->counters[draft->updates[claim->update].counter].first_threshold;
            to_open[claim->threshold] = GREATER(to_open[claim->threshold], (uint32_t)LESSER(stride, below + 1));
            if (stride <= below)
                claims[kept++] = (struct claim){claim->update, claim->threshold - (uint32_t)stride};
        }
        arrtruncate(claims, kept);
    }
    size_t opened = 0;
    for (size_t i = arrlenu(draft->thresholds), left = 0; i-- > 0; left -= left > 0) {
        left = GREATER(left, to_open[i]);
        opened += left && !draft->thresholds[i].is_open;
        draft->thresholds[i].is_open |= left > 0;
    }
    mem_free(to_open);
    return opened;
}

/* Opening one may fail another in turn. So after some rounds the test trusts no claims, and later no order at all. */
bool open_thresholds(struct graph *graph, unsigned round)
{
    bool trusts_claims = round < thresholds.signal_rounds, trusts_order = round < 2 * thresholds.signal_rounds;
    const struct draft *draft = graph->draft;
    uint32_t *tangled = NULL;
    FOR_EACH_COUNTER (counter, draft)
        if (!trusts_order || !(lies_on_one_chain(graph, counter) || needs_every_update(graph, counter)))
            arrput(tangled, (uint32_t)(counter - draft->counters));
    if (!tangled)
        return false;
    struct reach reach = {0};
    reach_start(&reach, graph, 1);
    if (trusts_order)
        drop_serial(&reach, tangled);
    struct claim *claims = NULL;
    size_t opened = 0;
    FOR_EACH (number, tangled) {
        opened += open_if_spare(graph, &draft->counters[*number]);
        add_claims(graph, &draft->counters[*number], &claims);
    }
    opened += open_if_overtaken(graph, &reach, claims, trusts_claims);
    arrfree(tangled);
    arrfree(claims);
    reach_release(&reach);
    return opened > 0;
}
