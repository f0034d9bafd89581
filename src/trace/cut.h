/* Cuts a memory access into pieces that lie in different spaces, before the rows are grouped. */
#ifndef DEPVERIFY_TRACE_CUT_H
#define DEPVERIFY_TRACE_CUT_H

#include "trace/build.h"

struct destination {
    uint32_t space, allocation;
    uint64_t origin; /* the address that becomes 0 */
};

/* Starts out zeroed but for the trace, which must have memory_spaces and memory_allocations. */
struct cutter {
    struct trace *trace;
    size_t row, first_added, piece_count;
    struct access access;
    struct view view;
    struct region region;
    struct level levels[MAX_TENSOR_DIMS];
    struct view_store views;
};

void begin_cut(struct cutter *cutter, size_t row);
/* Keeps what the access has of those bytes, and returns whether that is any. The first piece takes its row, and the
 * others get new ones. */
bool cut_piece(struct cutter *cutter, uint64_t begin, uint64_t end, struct destination destination);
void end_cut(struct cutter *cutter);

/* Adds an event to the batch of a memory row, unless it is the last one again. */
void add_use_of_row(struct trace *trace, size_t row, uint32_t allocation, enum lifetime_operation operation);

/* Just past the last byte, or the highest address if that is the last. */
static inline uint64_t region_end(struct region region)
{
    return region.begin + LESSER(region.span, UINT64_MAX - region.begin);
}

#endif
