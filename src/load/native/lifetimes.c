#include "load/native/lifetimes.h"

#include "load/files.h"
#include "trace/spaces.h"

#include <inttypes.h>

#define ID_COLUMN(is_optional)                            \
    {                                                     \
        COLUMN_INTEGER, is_optional, .max = INT64_MAX - 1 \
    }

/* A free that names no allocation: a second one, or one of nothing. */
struct stray_free {
    struct lifetime_event event;
    uint32_t seq, ordinal;
};

/* While the file is read, an event has its allocation's id as its address, and an allocation its ordinal as its space.
 */
struct lifetime_part {
    struct part part;
    struct allocation *allocations;
    struct stray_free *strays;
};

static bool require_range(struct csv_row *row, int base_column, int end_column)
{
    bool is_range = csv_given(row, end_column) && row->values[end_column].bits >= row->values[base_column].bits;
    if (!is_range)
        csv_reject(row, end_column, csv_given(row, end_column) ? "it is below the base" : "the field is empty");
    return is_range;
}

static void take_inherited_row(struct csv_row *row)
{
    struct native *native = row->context;
    const struct csv_value *values = row->values;
    const char *name = values[INHERITED_NAME].text;
    if (!require_range(row, INHERITED_BASE, INHERITED_END))
        return;
    arrput(native->loader.trace->allocations,
           ((struct allocation){values[INHERITED_ALLOCATION].bits, values[INHERITED_BASE].bits,
                                values[INHERITED_END].bits, *name ? mem_printf("%s", name) : NULL, 0, NO_SLOT, true}));
    native->last_inherited = GREATER(native->last_inherited, values[INHERITED_ALLOCATION].bits);
}

static void take_lifetime_row(struct csv_row *row)
{
    static const uint8_t operations[] = {
        [WORD_ALLOCATE] = LIFETIME_ALLOCATE, [WORD_FREE] = LIFETIME_FREE, [WORD_USE] = LIFETIME_USE};
    struct lifetime_part *part = row->part;
    const struct csv_value *values = row->values;
    uint32_t seq = (uint32_t)values[LIFETIME_SEQ].number;
    uint32_t ordinal = csv_given(row, LIFETIME_ORDINAL) ? (uint32_t)values[LIFETIME_ORDINAL].number : row->line;
    struct lifetime_event event = {.task = values[LIFETIME_TASK].bits,
                                   .operation = operations[values[LIFETIME_OPERATION].number],
                                   .address = values[LIFETIME_ALLOCATION].bits,
                                   .allocation = NO_ALLOCATION,
                                   .line = row->line};
    bool is_stray = event.operation == LIFETIME_FREE && !csv_given(row, LIFETIME_ALLOCATION);
    if (!require_field(row, is_stray ? LIFETIME_BASE : LIFETIME_ALLOCATION) ||
        (event.operation == LIFETIME_ALLOCATE &&
         !(require_field(row, LIFETIME_BASE) && require_range(row, LIFETIME_BASE, LIFETIME_END))))
        return;
    note_function(row, LIFETIME_SEQ, LIFETIME_TASK, LIFETIME_KEY);
    if (is_stray) {
        event.address = values[LIFETIME_BASE].bits;
        arrput(part->strays, ((struct stray_free){event, seq, ordinal}));
        return;
    }
    if (event.operation == LIFETIME_ALLOCATE) {
        const char *name = pool_keep_text(&part->part.pool, values[LIFETIME_NAME].text);
        arrput(part->allocations,
               ((struct allocation){event.address, values[LIFETIME_BASE].bits, values[LIFETIME_END].bits,
                                    *name ? name : NULL, ordinal, NO_SLOT, values[LIFETIME_HOLDS_DATA].number,
                                    values[LIFETIME_GUARDED].number}));
    }
    table_mark(&part->part.lifetime_events, seq, 0);
    TABLE_ADD(&part->part.lifetime_events, struct lifetime_event) = event;
}

static void merge_lifetimes(void *filled, void *context)
{
    struct lifetime_part *part = filled;
    struct native *native = context;
    arrappend(native->loader.trace->allocations, part->allocations, arrlenu(part->allocations));
    arrappend(native->strays, part->strays, arrlenu(part->strays));
    arrfree(part->allocations);
    arrfree(part->strays);
    merge_into_trace(filled, context);
}

/* How many allocations have a lower id. Ids mostly leave no gaps. */
static size_t count_below(const struct allocation *allocations, uint64_t id)
{
    size_t count = arrlenu(allocations), guess = count ? id - allocations->id : 0;
    if (guess < count && allocations[guess].id == id)
        return guess;
    return lower_bound(allocations, count, sizeof *allocations, id);
}

uint32_t epoch_of(const struct native *native, uint64_t last_allocation)
{
    return (uint32_t)count_below(native->loader.trace->allocations,
                                 GREATER(last_allocation, native->last_inherited) + 1);
}

static void find_allocations_of_events(struct trace *trace)
{
    struct allocation *allocations = trace->allocations;
    size_t count = arrlenu(allocations);
    sort_records(allocations, count, sizeof *allocations, leading_key, NULL);
    for (size_t i = 1; i < count; i++)
        if (allocations[i].id == allocations[i - 1].id)
            fail("%s: column allocation: %" PRIu64 " is the id of two allocations",
                 trace_path(trace, &dv_lifetime_file), allocations[i].id);
    FOR_ALL_ROWS (struct lifetime_event, event, &trace->lifetime_events) {
        size_t place = count_below(allocations, event->address);
        bool is_known = place < count && allocations[place].id == event->address;
        event->allocation = is_known ? (uint32_t)place : NO_ALLOCATION;
        event->address = is_known ? allocations[place].begin : 0;
    }
}

/* Each is a second free of the last allocation that began at its address, if there was one. */
static void add_stray_frees(struct trace *trace, const struct stray_free *strays)
{
    struct keyed *times = NULL; /* by address, then ordinal: allocations first, then the frees */
    size_t count = arrlenu(trace->allocations);
    FOR_EACH (allocation, trace->allocations)
        arrput(times, ((struct keyed){allocation->space, (uint32_t)(allocation - trace->allocations), 0}));
    FOR_EACH (stray, strays)
        arrput(times, ((struct keyed){stray->ordinal, (uint32_t)(count + (size_t)(stray - strays)), 0}));
    sort_keyed(times, arrlenu(times));
    FOR_EACH (time, times)
        time->key =
            time->index < count ? trace->allocations[time->index].begin : strays[time->index - count].event.address;
    sort_keyed(times, arrlenu(times));
    const struct keyed *last = NULL;
    FOR_EACH (time, times) {
        if (time->index < count) {
            last = time;
            continue;
        }
        struct stray_free stray = strays[time->index - count];
        stray.event.allocation = last && last->key == time->key ? last->index : NO_ALLOCATION;
        table_mark(&trace->lifetime_events, stray.seq, 0);
        TABLE_ADD(&trace->lifetime_events, struct lifetime_event) = stray.event;
    }
    arrfree(times);
}

static void take_share_row(struct csv_row *row)
{
    struct native *native = row->context;
    const struct csv_value *values = row->values;
    if (require_range(row, SHARED_RANGE_BASE, SHARED_RANGE_END))
        arrput(native->shares, ((struct share){values[SHARED_RANGE_KEY].bits, values[SHARED_RANGE_BASE].bits,
                                               values[SHARED_RANGE_END].bits,
                                               epoch_of(native, values[SHARED_RANGE_LAST_ALLOCATION].bits)}));
}

void read_lifetimes(struct native *native)
{
    static const struct column inherited[] = {[INHERITED_ALLOCATION] = ID_COLUMN(false),
                                              [INHERITED_BASE] = {COLUMN_UNSIGNED},
                                              [INHERITED_END] = {COLUMN_UNSIGNED},
                                              [INHERITED_NAME] = OPTIONAL_TEXT};
    static const struct column lifetimes[] = {
        [LIFETIME_SEQ] = SEQ_COLUMN,
        [LIFETIME_TASK] = TASK_COLUMN,
        [LIFETIME_KEY] = KEY_COLUMN(true),
        [LIFETIME_OPERATION] = {COLUMN_WORD, .words = dv_lifetime_words},
        [LIFETIME_BASE] = {COLUMN_UNSIGNED, .may_be_empty = true},
        [LIFETIME_END] = {COLUMN_UNSIGNED, .may_be_empty = true},
        [LIFETIME_NAME] = OPTIONAL_TEXT,
        [LIFETIME_HOLDS_DATA] = {COLUMN_FLAG, .may_be_empty = true},
        [LIFETIME_GUARDED] = {COLUMN_FLAG, .may_be_empty = true},
        [LIFETIME_ALLOCATION] = {COLUMN_INTEGER, .max = INT64_MAX - 1, .may_be_empty = true},
        [LIFETIME_ORDINAL] = {COLUMN_INTEGER, true, .max = UINT32_MAX},
    };
    static const struct column shares[] = {[SHARED_RANGE_KEY] = {COLUMN_UNSIGNED},
                                           [SHARED_RANGE_BASE] = {COLUMN_UNSIGNED},
                                           [SHARED_RANGE_END] = {COLUMN_UNSIGNED},
                                           [SHARED_RANGE_LAST_ALLOCATION] = ID_COLUMN(true)};
    struct loader *loader = &native->loader;
    *outcome_of(native, &dv_inherited_file) =
        read_small_file(loader, &dv_inherited_file, inherited, take_inherited_row);
    struct csv_job job = large_file_job(loader, &dv_lifetime_file, lifetimes, take_lifetime_row);
    job.part_size = sizeof(struct lifetime_part);
    job.merge = merge_lifetimes;
    *outcome_of(native, &dv_lifetime_file) = read_job(loader, &job);
    find_allocations_of_events(loader->trace);
    if (native->strays)
        add_stray_frees(loader->trace, native->strays);
    arrfree(native->strays);
    *outcome_of(native, &dv_shared_range_file) = read_small_file(loader, &dv_shared_range_file, shares, take_share_row);
    native->has_spaces = loader->trace->allocations || native->shares;
}

void assign_spaces(struct native *native)
{
    if (!native->has_spaces)
        return;
    assign_allocations(native->loader.trace, native->shares);
    assign_shared_ranges(native->loader.trace, native->shares);
    arrfree(native->shares);
}
