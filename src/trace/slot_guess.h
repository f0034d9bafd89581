/* Memory rows name no slot. Where cell rows describe the same accesses, they tell which slot and cells are meant. */
#ifndef DEPVERIFY_TRACE_SLOT_GUESS_H
#define DEPVERIFY_TRACE_SLOT_GUESS_H

#include "trace/trace.h"

struct cell_run {
    uint32_t first, last;
};

/* Starts out zeroed. It indexes a batch's rows by task when first asked about that batch. */
struct slot_guesser {
    struct keyed **cell_rows, **memory_rows; /* by batch */
    struct key_index written_slots;
    struct cell_run *own_cells, *other_cells;
};

struct placed_access {
    const struct access *access;
    uint32_t batch;
};

/* The slot that two conflicting memory accesses are about, or NO_SLOT if the rows leave it open. Adds the cells that
 * the two tasks share in it. Needs the trace's names. */
int32_t guess_slot(struct slot_guesser *guesser, const struct trace *trace, struct placed_access a,
                   struct placed_access b, struct cell_run **cells);

/* Adds the cells that two cell accesses share, if any. */
void add_shared_cells(const struct access *a, const struct access *b, struct cell_run **cells);
/* Sorts the runs and joins those that touch. */
void tidy_cells(struct cell_run *cells);

#endif
