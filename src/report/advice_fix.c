#include "report/advice_fix.h"

#include "trace/names.h"

#include <inttypes.h>

/* Each of these adds its fix and returns true, if it fits the situation. */
typedef bool fixer(char **text, const struct trace *trace, const struct situation *situation);

static bool write_first(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
    if (situation->rule != DEPV_RULE_UNWRITTEN_READ)
        return false;
    text_printf(text, "write the data first or, if it comes from outside, %s",
                situation->described->slot != NO_SLOT ? "give the slot the role INPUT"
                                                      : "allocate it with DEPV_HOLDS_DATA");
    return true;
}

static bool order_ranks(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
    const depv_finding *described = situation->described;
    uint32_t from = described->first_place->rank, to = described->second_place->rank;
    if (from == to)
        return false;
    text_printf(text, "let rank %u signal after %s, and rank %u wait for that before %s", from, described->first.name,
                to, described->second.name);
    return true;
}

static bool order_streams(char **text, const struct trace *trace, const struct situation *situation)
{
    const struct launch *from = task_launch(trace, situation->first.batch, situation->first.task);
    const struct launch *to = task_launch(trace, situation->second.batch, situation->second.task);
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

static bool order_batches(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
    if (situation->first.batch == situation->second.batch)
        return false;
    text_printf(text, "batch %u must finish before batch %u starts, so this loop cannot run in parallel",
                situation->described->first.batch, situation->described->second.batch);
    return true;
}

static bool add_edge(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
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

void add_usual_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    static fixer *const fixers[] = {write_first, order_ranks, order_streams, order_batches, add_edge};
    const depv_finding *described = situation->described;
    for (fixer *const *fix = fixers; !(*fix)(text, trace, situation);)
        fix++;
    if (described->needs_barrier)
        text_add(text, ", and likewise for the other pairs; they are so many that a whole sync is missing, so better "
                       "put one barrier between the two groups");
    else if (situation->first.access && !mention_lock(text, trace, situation->first, described->first.name))
        mention_lock(text, trace, situation->second, described->second.name);
}
