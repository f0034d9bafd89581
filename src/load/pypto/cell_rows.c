/* Cell rows mislead, so they decide only what no memory row does. They still tell which cells a finding is about. */
#include "load/pypto/pypto.h"

/* An old release has cell rows alone. Any hazard among them is a warning, and only on a slot with a grid: the others
 * get fresh storage unseen, so each of their rows is given a space to itself. */
static void doubt_cell_rows(struct trace *trace)
{
    trace->cell_spaces = NEW_ARRAY(uint32_t, trace->cells.row_count);
    uint32_t row = 0;
    FOR_ALL_ROWS (struct access, access, &trace->cells) {
        const struct slot *slot = trace_slot(trace, access_slot(access));
        access->uncertain = true;
        trace->cell_spaces[row] = slot && slot->has_grid ? 0 : row + 1;
        row++;
    }
}

void weigh_cell_rows(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    trace->cells_only_name_data = pypto->memory_file.exists;
    trace->cells_are_by_instance = !pypto->memory_file.exists;
    if (trace->cells_are_by_instance)
        doubt_cell_rows(trace);
    FOR_EACH (tensor, pypto->tensors.all)
        if ((*tensor)->slot && (*tensor)->key.location == LOCATION_OUTCAST)
            (*tensor)->slot->starts_unwritten = false;
}

void index_cell_rows(struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    if (pypto->cell_rows_by_task)
        return;
    struct keyed *next = pypto->cell_rows_by_task = NEW_ARRAY(struct keyed, trace->cells.row_count);
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++) {
        const struct access *accesses = table_rows(&trace->cells, batch);
        size_t count = table_count(&trace->cells, batch);
        for (uint32_t i = 0; i < count; i++)
            next[i] = (struct keyed){accesses[i].task, i, 0};
        sort_keyed(next, count);
        next += count;
    }
}

struct cell_rows cell_rows_of(const struct pypto *pypto, size_t batch, uint64_t task)
{
    const struct table *cells = &pypto->loader.trace->cells;
    const struct keyed *index = pypto->cell_rows_by_task + table_start(cells, batch);
    size_t count = table_count(cells, batch);
    return (struct cell_rows){table_rows(cells, batch), index + lower_bound(index, count, sizeof *index, task),
                              index + lower_bound(index, count, sizeof *index, task + 1)};
}

static struct cell_run *cells_touched(const struct trace *trace, struct party party, int32_t slot)
{
    struct cell_run *cells = NULL;
    struct cell_rows rows = cell_rows_of(pypto_of(trace), party.batch, (uint64_t)party.task);
    for (const struct keyed *row = rows.first; row < rows.end; row++) {
        const struct access *cell = &rows.accesses[row->index];
        /* A read within the writing function is logged as a write, but never a write as a read. */
        if (access_slot(cell) == slot && !cell->touches_nothing && !cell->unknown &&
            (party.access->kind == ACCESS_READ || cell->kind != ACCESS_READ))
            add_shared_cells(trace, cell, cell, &cells);
    }
    tidy_cells(cells);
    return cells;
}

void add_cells_of_parties(const struct trace *trace, struct party first, struct party second, int32_t slot,
                          struct cell_run **cells)
{
    if (!second.access || second.access->is_cell)
        return;
    struct cell_run *ones = cells_touched(trace, first.access ? first : second, slot);
    struct cell_run *others = cells_touched(trace, second, slot);
    for (size_t i = 0, j = 0; i < arrlenu(ones) && j < arrlenu(others); ones[i].last < others[j].last ? i++ : j++) {
        struct cell_run shared = {GREATER(ones[i].first, others[j].first), LESSER(ones[i].last, others[j].last)};
        if (shared.first <= shared.last)
            arrput(*cells, shared);
    }
    arrfree(ones);
    arrfree(others);
}
