#include "trace/cells.h"

void add_cells_within(struct region region, uint64_t begin, uint64_t end, struct cell_run **cells)
{
    struct level rows = region.level_count ? outer_level(region) : (struct level){region.run, 1};
    uint64_t row = begin > region.begin ? (begin - region.begin) / rows.stride : 0;
    for (; row < rows.count && region.begin + row * rows.stride < end; row++) {
        uint64_t start = region.begin + row * rows.stride;
        uint64_t first = GREATER(start, begin), past = LESSER(start + region.run, end);
        if (first < past)
            arrput(*cells, ((struct cell_run){(uint32_t)first, (uint32_t)(past - 1)}));
    }
}

void add_shared_cells(const struct trace *trace, const struct access *a, const struct access *b,
                      struct cell_run **cells)
{
    struct region few = access_region(trace, a), many = access_region(trace, b);
    if (outer_level(few).count > outer_level(many).count) {
        add_shared_cells(trace, b, a, cells);
        return;
    }
    struct level rows = outer_level(few);
    for (uint64_t row = 0, start = few.begin; row < rows.count; row++, start += rows.stride)
        add_cells_within(many, start, start + few.run, cells);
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
