/* Puts each memory access in the space of its allocation or shared range, before the rows are grouped. */
#ifndef DEPVERIFY_TRACE_SPACES_H
#define DEPVERIFY_TRACE_SPACES_H

#include "trace/trace.h"

/* Time is told by epochs: something of epoch n happened once the first n of trace.allocations had been made. */

struct share {
    uint64_t key, begin, end;
    uint32_t epoch;
    uint32_t holder;            /* left for assign_allocations(): the allocation that had all of it, or NO_ALLOCATION */
    struct freed_block *blocks; /* the same, if none had */
};

/* Takes each row's epoch from trace.memory_allocations and leaves its allocation there. Adds the events that follow
 * from it all: take-overs, and borrows by accesses to bytes that were allocated only later. `shares` is an array. */
void assign_allocations(struct trace *trace, struct share *shares);
/* Comes after that, and makes trace.shared_ranges. Fails if two shares of one key differ in size. */
void assign_shared_ranges(struct trace *trace, const struct share *shares);

#endif
