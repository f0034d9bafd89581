#include "trace/trace.h"

struct slot *trace_slot(const struct trace *trace, int32_t id)
{
    const struct slot_page *page = slot_page_of(trace, id);
    return page ? page->slots[(uint32_t)id % SLOTS_PER_PAGE] : NULL;
}

bool slot_has_name(const struct slot *slot, const char *name)
{
    bool found = slot->name && !strcmp(slot->name, name);
    FOR_EACH (other, slot->other_names)
        found = found || !strcmp(*other, name);
    return found;
}

uint32_t find_batch(const struct trace *trace, uint32_t rank, uint32_t launch, uint32_t seq)
{
    if (trace->job)
        trace = rank < arrlenu(trace->ranks) ? trace->ranks[rank] : NULL;
    uint32_t place = trace ? key_index_rank(&trace->batch_keys, batch_key(launch, seq)) : NO_RANK;
    return place == NO_RANK ? NO_BATCH : trace->first_batch + place;
}

const struct shared_range *access_shared_range(const struct trace *trace, const struct access *access)
{
    size_t count = access->is_cell ? 0 : arrlenu(trace->shared_ranges);
    uint32_t place = count ? access_space(trace, access) - trace->shared_ranges[0].space : 0;
    return place < count ? &trace->shared_ranges[place] : NULL;
}

uint8_t add_source_doubt(struct trace *trace, const char *reason, const char *remedy)
{
    size_t place = 0, count = arrlenu(trace->source_doubts);
    while (place < count && FIRST_SOURCE_DOUBT + place < UINT8_MAX &&
           strcmp(trace->source_doubts[place].reason, reason) != 0)
        place++;
    if (place == count && FIRST_SOURCE_DOUBT + place == UINT8_MAX)
        arrput(trace->source_doubts, ((struct source_doubt){"the trace is in doubt", "see its other warnings"}));
    else if (place == count)
        arrput(trace->source_doubts, ((struct source_doubt){reason, remedy}));
    return (uint8_t)(FIRST_SOURCE_DOUBT + place);
}

static bool shares_row(const struct trace *trace, const struct access *run, ptrdiff_t step)
{
    size_t place = (size_t)(run - (const struct access *)trace->cells.bytes + step);
    return place < trace->cells.row_count && run[step].line == run->line && run[step].task == run->task &&
           access_space(trace, &run[step]) == access_space(trace, run);
}

/* Both lists mostly ascend, so each search goes on from the last find, and round to the start of the row. */
static bool covers_later_runs(const struct trace *trace, const struct access *run, const struct access *other)
{
    const struct access *first = other;
    while (shares_row(trace, first, -1))
        first--;
    for (size_t steps = 0; shares_row(trace, run, 1); run++)
        for (const struct access *start = other;
             !region_covers(access_region(trace, other), access_region(trace, run + 1));) {
            other = shares_row(trace, other, 1) ? other + 1 : first;
            if (other == start || ++steps > MAX_COMPARED_RUNS)
                return false;
        }
    return true;
}

bool must_meet(const struct trace *trace, const struct access *part, const struct access *other)
{
    if (!part->unknown)
        return true;
    int64_t steps = MAX_COMPARED_RUNS;
    if (other->unknown || !region_covers_runs(access_region(trace, other), access_region(trace, part), &steps))
        return false;
    return !part->is_cell ||
           (!shares_row(trace, part, -1) && (!shares_row(trace, part, 1) || covers_later_runs(trace, part, other)));
}

struct shared_range *find_shared_range(const struct trace *trace, uint64_t key)
{
    struct shared_range *ranges = trace->shared_ranges;
    return &ranges[lower_bound(ranges, arrlenu(ranges), sizeof *ranges, key)];
}
