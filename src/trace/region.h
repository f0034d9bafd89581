/* A set of bytes or cells: one run, repeated along any number of strides. */
#ifndef DEPVERIFY_TRACE_REGION_H
#define DEPVERIFY_TRACE_REGION_H

#include <stdbool.h>
#include <stdint.h>

struct level {
    uint64_t stride, count;
};

struct region {
    uint64_t begin;
    uint64_t run;  /* the length of each run */
    uint64_t span; /* from the first element to just past the last */
    uint32_t level_count;
    const struct level *levels; /* innermost first */
};

enum overlap { APART, OVERLAPPING, UNDECIDED };

/* The stated limit on the runs visited to compare two views of unequal layout. */
enum { MAX_COMPARED_RUNS = 1 << 22 };

/* Exact, unless it takes more than `steps`. If they overlap and `shared` is not NULL, it gets a run that both have. */
enum overlap regions_overlap(struct region a, struct region b, int64_t steps, struct region *shared);
/* True only if it does, and always if `outer` is one run or the two have the same layout. */
bool region_covers(struct region outer, struct region inner);
/* The same for any two layouts, one run of `inner` at a time, unless that takes more than `*steps`. */
bool region_covers_runs(struct region outer, struct region inner, int64_t *steps);
/* True only if those bytes, which overlap its span, fall between two repetitions of its outer level. */
bool lies_in_gap(struct region region, uint64_t begin, uint64_t span);
bool same_shape(struct region a, struct region b);
uint64_t greatest_common_divisor(uint64_t a, uint64_t b);

static inline struct region one_run(uint64_t begin, uint64_t length)
{
    return (struct region){begin, length, length, 0, 0};
}

static inline struct level outer_level(struct region region)
{
    return region.level_count ? region.levels[region.level_count - 1] : (struct level){0, 1};
}

/* Repetition `index` of the outer level. */
static inline struct region region_slice(struct region region, uint64_t index)
{
    struct level outer = region.levels[--region.level_count];
    region.begin += index * outer.stride;
    region.span -= (outer.count - 1) * outer.stride;
    return region;
}

#endif
