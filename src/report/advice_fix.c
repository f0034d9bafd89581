#include "report/advice_fix.h"

#include "check/order/low_waits.h"
#include "trace/names.h"

#include <inttypes.h>

/* Each of these adds its fix and returns true, if it fits the situation. */
typedef bool fixer(char **text, const struct outcome *outcome, const struct situation *situation);

static bool write_first(char **text, const struct outcome *outcome, const struct situation *situation)
{
    (void)outcome;
    if (situation->rule != DEPV_RULE_UNWRITTEN_READ)
        return false;
    text_printf(text, "write the data first or, if it comes from outside, %s",
                situation->described->slot != NO_SLOT ? "give the slot the role INPUT"
                                                      : "allocate it with DEPV_HOLDS_DATA");
    return true;
}

static bool separate_partners(char **text, const struct outcome *outcome, const struct situation *situation)
{
    if (!outcome->low_waits || !must_overlap(outcome->low_waits, situation->first, situation->second))
        return false;
    text_printf(text,
                "%s cannot finish until %s has started, so no wait can order them: give them separate memory, or "
                "move one access into a task of its own",
                situation->described->first.name, situation->described->second.name);
    return true;
}

static bool raise_wait(char **text, const struct outcome *outcome, const struct situation *situation)
{
    const struct trace *trace = outcome->trace;
    struct raised_wait wait;
    if (!outcome->low_waits || !wait_to_raise(outcome->low_waits, situation->first, situation->second, &wait))
        return false;
    text_printf(text, "raise the wait from %" PRIu64 " to %" PRIu64 " where ", wait.from, wait.to);
    add_task_name(text, trace, wait.waiter.batch, wait.waiter.task);
    if (trace->job)
        text_printf(text, " on rank %u", trace->batches[wait.waiter.batch].rank);
    text_add(text, " waits for ");
    add_sync_name(text, trace, wait.object, "signal");
    if (wait.is_reversed)
        text_printf(text, ", which puts %s first", situation->described->second.name);
    return true;
}

static bool order_ranks(char **text, const struct outcome *outcome, const struct situation *situation)
{
    (void)outcome;
    const depv_finding *described = situation->described;
    uint32_t from = described->first_place->rank, to = described->second_place->rank;
    if (from == to)
        return false;
    text_printf(text, "let rank %u signal after %s, and rank %u wait for that before %s", from, described->first.name,
                to, described->second.name);
    return true;
}

static bool order_streams(char **text, const struct outcome *outcome, const struct situation *situation)
{
    const struct launch *from = task_launch(outcome->trace, situation->first.batch, situation->first.task);
    const struct launch *to = task_launch(outcome->trace, situation->second.batch, situation->second.task);
    if (!from || !to)
        return false;
    const depv_finding *described = situation->described;
    const char *first = described->first.name, *first_stream = described->first_place->stream;
    const char *second = described->second.name, *second_stream = described->second_place->stream;
    if (from->is_on_host && to->is_on_host)
        text_printf(text, "make %s wait until %s has finished %s", second_stream, first_stream, first);
    else if (from->is_on_host)
        text_printf(text, "launch %s only once %s has finished %s", second, first_stream, first);
    else if (to->is_on_host)
        text_printf(text, "make the host wait for %s before %s, by synchronising %s", first, second, first_stream);
    else if (from->stream != to->stream || from->stream_no != to->stream_no)
        text_printf(text, "record an event on %s after %s and wait for it on %s before %s", first_stream, first,
                    second_stream, second);
    else if (to->is_early)
        text_printf(text, "%s is launched early, so make this access after its wait, or launch it in the ordinary way",
                    second);
    else
        return false;
    return true;
}

static bool order_batches(char **text, const struct outcome *outcome, const struct situation *situation)
{
    (void)outcome;
    if (situation->first.batch == situation->second.batch)
        return false;
    text_printf(text, "batch %u must finish before batch %u starts, so this loop cannot run in parallel",
                situation->described->first.batch, situation->described->second.batch);
    return true;
}

static bool add_edge(char **text, const struct outcome *outcome, const struct situation *situation)
{
    (void)outcome;
    text_printf(text, "add the edge %" PRId64 " -> %" PRId64, situation->first.task, situation->second.task);
    return true;
}

static bool mention_lock(char **text, const struct trace *trace, struct party party, const char *name)
{
    const struct exclusion *held = table_find(&trace->exclusions, party.batch, (uint64_t)party.task);
    if (!held || held->shares_work)
        return false;
    text_printf(text, ", or hold in both the ");
    add_sync_name(text, trace, (uint32_t)held->key, "lock");
    text_printf(text, " that only %s holds", name);
    return true;
}

void add_usual_fix(char **text, const struct outcome *outcome, const struct situation *situation)
{
    static fixer *const fixers[] = {write_first,   separate_partners, raise_wait, order_ranks,
                                    order_streams, order_batches,     add_edge};
    const depv_finding *described = situation->described;
    for (fixer *const *fix = fixers; !(*fix)(text, outcome, situation);)
        fix++;
    if (described->needs_barrier)
        text_add(text, ", and likewise for the other pairs; they are so many that a whole sync is missing, so better "
                       "put one barrier between the two groups");
    else if (situation->first.access && !mention_lock(text, outcome->trace, situation->first, described->first.name))
        mention_lock(text, outcome->trace, situation->second, described->second.name);
}
