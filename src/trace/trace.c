#include "trace/trace.h"

struct slot *trace_slot(const struct trace *trace, int32_t id)
{
    struct slot *slot;
    HASH_FIND_BYHASHVALUE(hh, trace->slots, &id, sizeof id, hash_of_id(id), slot);
    return slot;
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
