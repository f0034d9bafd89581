/* Sets of a slot's cells, as arrays of runs. */
#ifndef DEPVERIFY_TRACE_CELLS_H
#define DEPVERIFY_TRACE_CELLS_H

#include "trace/trace.h"

struct cell_run {
    uint32_t first, last;
};

/* Adds the cells that a region of one level at most has from `begin` up to `end`. */
void add_cells_within(struct region region, uint64_t begin, uint64_t end, struct cell_run **cells);
/* Adds the cells that two cell accesses share, if any. */
void add_shared_cells(const struct trace *trace, const struct access *a, const struct access *b,
                      struct cell_run **cells);
/* Sorts the runs and joins those that touch. */
void tidy_cells(struct cell_run *cells);

#endif
