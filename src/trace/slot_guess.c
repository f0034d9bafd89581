#include "trace/slot_guess.h"

#include "load/pypto/pypto.h"
#include "trace/names.h"

struct rows {
    const struct access *accesses;
    const struct keyed *first, *end;
};

#define FOR_EACH_OF(row, rows)                         \
    for (const struct keyed *row##_key = (rows).first; \
         row##_key < (rows).end && ((row) = &(rows).accesses[row##_key->index]); row##_key++)

void add_shared_cells(const struct access *a, const struct access *b, struct cell_run **cells)
{
    uint64_t first = GREATER(a->begin, b->begin), last = LESSER(a->begin + a->extent, b->begin + b->extent);
    if (first <= last)
        arrput(*cells, ((struct cell_run){(uint32_t)first, (uint32_t)last}));
}

static uint64_t first_cell(const void *run, const void *context)
{
    (void)context;
    return ((const struct cell_run *)run)->first;
}

void tidy_cells(struct cell_run *cells)
{
    if (arrlenu(cells) < 2)
        return;
    sort_records(cells, arrlenu(cells), sizeof *cells, first_cell, NULL);
    struct cell_run *kept = cells;
    FOR_EACH (run, cells)
        if (run->first <= (uint64_t)kept->last + 1)
            kept->last = GREATER(kept->last, run->last);
        else
            *++kept = *run;
    arrtruncate(cells, (size_t)(kept + 1 - cells));
}

static struct rows rows_of(struct keyed ***indexes, const struct trace *trace, const struct table *table,
                           struct placed_access placed)
{
    if (!*indexes)
        *indexes = NEW_ZEROED(struct keyed *, arrlenu(trace->batches));
    struct keyed **index = &(*indexes)[placed.batch];
    const struct access *accesses = table_rows(table, placed.batch);
    size_t count = table_count(table, placed.batch);
    if (!*index) {
        *index = NEW_ARRAY(struct keyed, count);
        for (uint32_t i = 0; i < count; i++)
            (*index)[i] = (struct keyed){accesses[i].task, i, 0};
        sort_keyed(*index, count);
    }
    uint64_t task = placed.access->task;
    return (struct rows){accesses, *index + lower_bound(*index, count, sizeof **index, task),
                         *index + lower_bound(*index, count, sizeof **index, task + 1)};
}

/* The cells of the slot that the rows name. Returns whether a row has the slot without naming any. */
static bool list_cells(struct rows rows, int32_t slot, bool only_writes, struct cell_run **cells)
{
    bool has_vague_row = false;
    const struct access *row;
    arrclear(*cells);
    FOR_EACH_OF (row, rows) {
        if (access_slot(row) != slot || (only_writes && row->kind == ACCESS_READ))
            continue;
        if (row->touches_nothing || row->unknown)
            has_vague_row = true;
        else
            add_shared_cells(row, row, cells);
    }
    tidy_cells(*cells);
    return has_vague_row;
}

/* 0: the other task has no row on the slot; 1: it has, but on other cells; 2: the two may share cells. */
static int closeness(struct slot_guesser *guesser, struct rows writer, struct rows other, int32_t slot,
                     struct cell_run **cells)
{
    bool may_meet = list_cells(other, slot, false, &guesser->other_cells);
    if (!may_meet && !arrlenu(guesser->other_cells))
        return 0;
    may_meet |= list_cells(writer, slot, true, &guesser->own_cells);
    for (size_t i = 0, j = 0; i < arrlenu(guesser->own_cells) && j < arrlenu(guesser->other_cells);) {
        struct cell_run own = guesser->own_cells[i], theirs = guesser->other_cells[j];
        struct cell_run shared = {GREATER(own.first, theirs.first), LESSER(own.last, theirs.last)};
        may_meet |= shared.first <= shared.last;
        if (cells && shared.first <= shared.last)
            arrput(*cells, shared);
        ++*(own.last < theirs.last ? &i : &j);
    }
    return 1 + may_meet;
}

static bool writes_several_tensors(const struct trace *trace, struct rows memory, const struct access *write)
{
    const struct access *row;
    FOR_EACH_OF (row, memory)
        if (row->kind != ACCESS_READ && row->location != LOCATION_LOCAL && !same_allocation(trace, row, write))
            return true;
    return false;
}

int32_t guess_slot(struct slot_guesser *guesser, const struct trace *trace, struct placed_access a,
                   struct placed_access b, struct cell_run **cells)
{
    bool a_names_it = a.access->kind != ACCESS_READ && a.access->location != LOCATION_LOCAL;
    struct placed_access writer = a_names_it ? a : b, other = a_names_it ? b : a;
    if (writer.access->kind == ACCESS_READ || writer.access->location == LOCATION_LOCAL)
        return NO_SLOT;

    struct rows own_rows = rows_of(&guesser->cell_rows, trace, &trace->cells, writer);
    struct rows other_rows = rows_of(&guesser->cell_rows, trace, &trace->cells, other);
    const struct access *row;
    key_index_clear(&guesser->written_slots);
    FOR_EACH_OF (row, own_rows)
        if (row->kind != ACCESS_READ)
            key_index_add(&guesser->written_slots, (uint64_t)access_slot(row));
    key_index_seal(&guesser->written_slots);
    const uint64_t *candidates = guesser->written_slots.keys;
    if (!arrlenu(candidates))
        return only_outcast((struct pypto *)trace->loader,
                            task_function_key(trace, writer.batch, (int64_t)writer.access->task));
    if (arrlenu(candidates) == 1 &&
        writes_several_tensors(trace, rows_of(&guesser->memory_rows, trace, &trace->memory, writer), writer.access))
        return NO_SLOT;

    int best = -1;
    int32_t slot = NO_SLOT;
    FOR_EACH (candidate, candidates) {
        int found = closeness(guesser, own_rows, other_rows, (int32_t)*candidate, NULL);
        slot = found > best ? (int32_t)*candidate : found == best ? NO_SLOT : slot;
        best = GREATER(best, found);
    }
    closeness(guesser, own_rows, other_rows, slot, cells);
    return slot;
}
