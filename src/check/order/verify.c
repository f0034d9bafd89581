/* Each threshold is first taken to follow the updates that met it in the replay. That holds in every run if they leave
 * nothing to spare and all later updates come after the threshold, or if the counter's updates lie on one chain.
 *
 * The test may lean on the very edges that it tests, as long as all pass: the first threshold that some run passed
 * without its updates would have had no others to be met by. So whatever fails is opened, and the rest tested again. */
#include "check/order/draft.h"
#include "check/order/reach.h"

/* Opening one may fail another in turn. After these rounds the test trusts no paths, and then no chains. */
enum { ROUNDS_WITH_PATHS = 6, ROUNDS_WITH_CHAINS = 8 };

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

static bool lie_on_one_chain(const struct graph *graph, uint32_t first, uint32_t end)
{
    const struct update *updates = graph->draft->updates;
    for (uint32_t i = first + 1; i < end; i++)
        if (graph->chains[updates[i].at] != graph->chains[updates[first].at])
            return false;
    return true;
}

/* Opens the thresholds that one of their updates could be left out of, and returns how many. */
static size_t open_if_spare(struct graph *graph, const struct counter *counter, uint32_t end)
{
    struct draft *draft = graph->draft;
    uint32_t next = counter->first_update, raises = 0;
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
static void add_claims(const struct graph *graph, const struct counter *counter, uint32_t end, struct claim **claims)
{
    const struct threshold *thresholds = graph->draft->thresholds;
    for (uint32_t i = counter[1].first_threshold; i-- > counter->first_threshold;)
        for (; !thresholds[i].is_open && end > thresholds[i].end_update; end--)
            arrput(*claims, ((struct claim){end - 1, i}));
}

/* Where a claim fails it is tried on lower thresholds, in growing strides, and those on the way are opened. */
static size_t open_if_overtaken(struct graph *graph, struct claim *claims, bool trusts_paths)
{
    enum { STRIDE_GROWTH = 8 };
    struct draft *draft = graph->draft;
    struct reach reach = {0};
    reach_start(&reach, graph, 1);
    uint32_t *to_open = NEW_ZEROED(uint32_t, arrlenu(draft->thresholds)); /* how many, from this one down */
    for (uint64_t stride = trusts_paths ? 1 : UINT32_MAX; arrlenu(claims); stride *= STRIDE_GROWTH) {
        FOR_EACH (claim, claims)
            reach_ask(&reach, threshold_position(graph, claim->threshold), draft->updates[claim->update].at);
        const bool *holds = reach_answer(&reach);
        size_t kept = 0;
        FOR_EACH (claim, claims) {
            if (holds[claim - claims] && trusts_paths)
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
    reach_release(&reach);
    return opened;
}

bool open_thresholds(struct graph *graph, unsigned round)
{
    struct claim *claims = NULL;
    size_t opened = 0;
    FOR_EACH_COUNTER(counter, graph->draft)
    {
        uint32_t end = end_of_runnable(graph, counter);
        if (round < ROUNDS_WITH_CHAINS && lie_on_one_chain(graph, counter->first_update, end))
            continue;
        opened += open_if_spare(graph, counter, end);
        add_claims(graph, counter, end, &claims);
    }
    if (claims)
        opened += open_if_overtaken(graph, claims, round < ROUNDS_WITH_PATHS);
    arrfree(claims);
    return opened > 0;
}
