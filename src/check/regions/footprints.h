/* All that single tasks touch, and what two of them share. */
#ifndef DEPVERIFY_CHECK_FOOTPRINTS_H
#define DEPVERIFY_CHECK_FOOTPRINTS_H

#include "trace/trace.h"

struct touch {
    uint64_t owner; /* the task, and whether these are cells */
    uint64_t begin;
    uint64_t farthest; /* the last element of this touch or of an earlier one with its owner */
    const struct access *access;
};

/* Starts out zeroed, and keeps its memory from one batch to the next. */
struct footprints {
    const struct trace *trace;
    struct touch *touches;
};

/* One task's cells or bytes, by where they begin. */
struct footprint {
    const struct touch *first, *end;
};

struct access_pair {
    const struct access *first, *second;
    bool is_certain; /* false if a region is unknown, or the two have too many runs to compare */
};

/* `tasks` is sealed, or NULL for all. */
void index_footprints(struct footprints *footprints, const struct trace *trace, size_t batch,
                      const struct key_index *tasks);
struct footprint footprint_of(const struct footprints *footprints, int64_t task, bool in_cells);

/* Replaces `pairs` by those accesses of two tasks that overlap, among the rows that decide hazards. */
void find_shared_data(const struct footprints *of_first, int64_t first, const struct footprints *of_second,
                      int64_t second, struct access_pair **pairs);

static inline bool kinds_conflict(const struct access *a, const struct access *b)
{
    return a->kind != b->kind || a->kind == ACCESS_WRITE;
}

#endif
