#include "trace/cells.h"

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
