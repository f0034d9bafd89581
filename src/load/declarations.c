#include "load/declarations.h"

#include "csv/csv_field.h"

#include <inttypes.h>

enum { MAX_LANES = 1 << 16 };

static bool scan_number(const char **text, char terminator, uint64_t *number)
{
    return scan_digits(text, number) == FIELD_OK && *number <= UINT32_MAX && *(*text)++ == terminator;
}

static struct declared_lanes parse_lanes(const char *option)
{
    struct declared_lanes lanes;
    const char *text = option;
    if (!scan_number(&text, '-', &lanes.first_seq) || !scan_number(&text, ':', &lanes.last_seq) ||
        !scan_number(&text, '\0', &lanes.count) || lanes.first_seq > lanes.last_seq || lanes.count < 1 ||
        lanes.count > MAX_LANES)
        fail("--parallel-batches %s: expected FIRST-LAST:LANES, such as 1-4:2, with 1 to %d lanes; or none", option,
             MAX_LANES);
    return lanes;
}

struct declarations read_declarations(const depv_check_options *options)
{
    struct declarations declarations = {0};
    for (const char *const *option = options->atomic; option && *option; option++) {
        if (strcmp(*option, "none") != 0)
            arrput(declarations.atomic, *option);
        else
            declarations.no_atomics = true;
    }
    if (declarations.no_atomics && declarations.atomic)
        fail("--atomic none cannot go with another --atomic");

    for (const char *const *option = options->parallel_batches; option && *option; option++) {
        declarations.states_lanes = true;
        if (strcmp(*option, "none") != 0)
            arrput(declarations.lanes, parse_lanes(*option));
    }
    sort_records(declarations.lanes, arrlenu(declarations.lanes), sizeof *declarations.lanes, leading_key, NULL);
    FOR_EACH (lanes, declarations.lanes)
        if (lanes != declarations.lanes && lanes->first_seq <= lanes[-1].last_seq)
            fail("--parallel-batches: batch %" PRIu64 " is in two ranges", lanes->first_seq);
    return declarations;
}

static const struct declared_lanes *lanes_of(const struct declarations *declarations, uint32_t seq)
{
    const struct declared_lanes *all = declarations->lanes;
    size_t after = lower_bound(all, arrlenu(all), sizeof *all, (uint64_t)seq + 1);
    return after > 0 && seq <= all[after - 1].last_seq && all[after - 1].count > 1 ? &all[after - 1] : NULL;
}

void declare_lanes(struct trace *trace, const struct declarations *declarations)
{
    bool *was_used = NEW_ZEROED(bool, arrlenu(declarations->lanes));
    FOR_EACH (batch, trace->batches) {
        const struct declared_lanes *lanes = lanes_of(declarations, batch->seq);
        if (lanes)
            batch->lane = (uint32_t)(batch->seq % lanes->count);
        if (lanes && batch != trace->batches && batch[-1].launch == batch->launch && batch[-1].seq >= lanes->first_seq)
            batch->overlaps_previous = was_used[lanes - declarations->lanes] = true;
    }
    FOR_EACH (lanes, declarations->lanes)
        if (!was_used[lanes - declarations->lanes] && lanes->count > 1)
            arrput(trace->notes, mem_printf("--parallel-batches %" PRIu64 "-%" PRIu64 ":%" PRIu64
                                            " covers fewer than two batches of the trace",
                                            lanes->first_seq, lanes->last_seq, lanes->count));
}

/* What one --atomic stands for. */
struct declared_data {
    struct key_index slots;
    bool is_address;
    uint64_t address;
};

static struct declared_data data_named(const struct trace *trace, const char *option)
{
    struct declared_data data = {0};
    for (const struct slot *slot = trace->slots; slot; slot = slot->next)
        if (slot_has_name(slot, option))
            key_index_add(&data.slots, (uint64_t)slot->id);
    struct csv_value value;
    if (*option && convert_field(&(struct column){COLUMN_UNSIGNED}, option, strlen(option), &value) == FIELD_OK) {
        data.is_address = option[1] == 'x' || option[1] == 'X';
        data.address = value.bits;
        if (!data.is_address && value.bits <= INT32_MAX)
            key_index_add(&data.slots, value.bits);
    }
    key_index_seal(&data.slots);
    return data;
}

void declare_atomics(struct trace *trace, const struct declarations *declarations,
                     int32_t (*slot_of)(const struct trace *trace, const struct access *access))
{
    if (declarations->no_atomics)
        FOR_ALL_ROWS (struct access, access, &trace->memory)
            access->maybe_atomic = false;
    FOR_EACH (option, declarations->atomic) {
        struct declared_data data = data_named(trace, *option);
        bool was_used = false;
        FOR_ALL_ROWS (struct access, access, &trace->memory) {
            if (access->maybe_atomic && ((data.is_address && access_allocation(trace, access).begin == data.address) ||
                                         key_index_rank(&data.slots, (uint64_t)slot_of(trace, access)) != NO_RANK)) {
                access->kind = ACCESS_ATOMIC;
                was_used = true;
            }
        }
        if (!was_used)
            arrput(trace->notes, mem_printf("--atomic %s matches no writes that might be atomic", *option));
    }
}
