#include "check/declarations.h"

#include "csv/csv_field.h"

#include <inttypes.h>

enum { MAX_LANES = 1 << 16 };

static bool scan_number(const char **text, char terminator, uint64_t *number)
{
    return scan_digits(text, number) == FIELD_OK && *number <= UINT32_MAX && *(*text)++ == terminator;
}

static struct lanes parse_lanes(const char *option)
{
    struct lanes lanes;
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
    struct declarations declarations = {.atomic = options->atomic};
    size_t count = 0;
    for (; options->atomic && options->atomic[count]; count++)
        declarations.no_atomics |= !strcmp(options->atomic[count], "none");
    if (declarations.no_atomics && count > 1)
        fail("--atomic none cannot go with another --atomic");
    declarations.atomic_was_used = NEW_ZEROED(bool, count);

    for (const char *const *option = options->parallel_batches; option && *option; option++) {
        declarations.states_lanes = true;
        if (strcmp(*option, "none") != 0)
            arrput(declarations.lanes, parse_lanes(*option));
    }
    sort_records(declarations.lanes, arrlenu(declarations.lanes), sizeof(struct lanes), leading_key, NULL);
    FOR_EACH (lanes, declarations.lanes)
        if (lanes != declarations.lanes && lanes->first_seq <= lanes[-1].last_seq)
            fail("--parallel-batches: batch %" PRIu64 " is in two ranges", lanes->first_seq);
    return declarations;
}

static const struct lanes *lanes_of(const struct declarations *declarations, uint32_t seq)
{
    const struct lanes *all = declarations->lanes;
    size_t after = lower_bound(all, arrlenu(all), sizeof *all, (uint64_t)seq + 1);
    return after > 0 && seq <= all[after - 1].last_seq && all[after - 1].count > 1 ? &all[after - 1] : NULL;
}

struct stretch *plan_stretches(const struct trace *trace, const struct declarations *declarations, const char ***notes)
{
    struct stretch *stretches = NULL;
    bool *was_used = NEW_ZEROED(bool, arrlenu(declarations->lanes));
    FOR_EACH (batch, trace->batches) {
        const struct lanes *lanes = lanes_of(declarations, batch->seq);
        if (lanes)
            batch->lane = (uint32_t)(batch->seq % lanes->count);
        if (lanes && stretches && batch[-1].launch == batch->launch && batch[-1].seq >= lanes->first_seq)
            batch->overlaps_previous = was_used[lanes - declarations->lanes] = true;
        if (batch->overlaps_previous && stretches)
            arrlast(stretches).batch_count++;
        else
            arrput(stretches, ((struct stretch){(uint32_t)(batch - trace->batches), 1}));
    }
    FOR_EACH (lanes, declarations->lanes)
        if (!was_used[lanes - declarations->lanes] && lanes->count > 1)
            arrput(*notes, mem_printf("--parallel-batches %" PRIu64 "-%" PRIu64 ":%" PRIu64
                                      " covers fewer than two batches of the trace",
                                      lanes->first_seq, lanes->last_seq, lanes->count));
    return stretches;
}

static bool names_data(const struct trace *trace, const char *option, const struct finding *finding)
{
    const struct slot *slot = trace_slot(trace, finding->slot);
    for (size_t i = 0; slot && i < arrlenu(slot->names); i++)
        if (!strcmp(option, slot->names[i]))
            return true;
    struct csv_value value;
    if (!*option || convert_field(&(struct column){COLUMN_UNSIGNED}, option, strlen(option), &value) != FIELD_OK)
        return false;
    bool is_address = option[1] == 'x' || option[1] == 'X';
    return is_address ? value.bits == access_allocation(trace, finding->second_access).begin
                      : finding->slot != NO_SLOT && value.number == finding->slot;
}

bool is_declared_atomic(const struct trace *trace, const struct declarations *declarations,
                        const struct finding *finding)
{
    bool declared = false;
    for (size_t i = 0; finding->doubt == DOUBT_MAYBE_ATOMIC && declarations->atomic && declarations->atomic[i]; i++)
        if (names_data(trace, declarations->atomic[i], finding))
            declared = declarations->atomic_was_used[i] = true;
    return declared;
}

void note_unused_atomics(const struct declarations *declarations, const char ***notes)
{
    for (size_t i = 0; !declarations->no_atomics && declarations->atomic && declarations->atomic[i]; i++)
        if (!declarations->atomic_was_used[i])
            arrput(*notes,
                   mem_printf("--atomic %s matches no unordered writes that might be atomic", declarations->atomic[i]));
}
