#include "trace/region.h"

#include "base/containers.h"

static bool spans_are_apart(struct region a, struct region b)
{
    return a.begin < b.begin ? b.begin - a.begin >= a.span : a.begin - b.begin >= b.span;
}

uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Slices that are `stride` apart meet the repetitions of `other` in a pattern that repeats after this many. */
static uint64_t slices_worth_trying(uint64_t stride, uint64_t slice_span, struct region other)
{
    if (!other.level_count)
        return UINT64_MAX;
    uint64_t other_stride = outer_level(other).stride;
    uint64_t at_the_edge = slice_span / stride + region_slice(other, 0).span / stride + 3;
    return other_stride / greatest_common_divisor(stride, other_stride) + at_the_edge;
}

static enum overlap overlap_within(struct region a, struct region b, int64_t *steps, struct region *shared)
{
    if (spans_are_apart(a, b))
        return APART;
    if (outer_level(a).stride < outer_level(b).stride)
        return overlap_within(b, a, steps, shared);
    if (!outer_level(a).stride) {
        uint64_t begin = GREATER(a.begin, b.begin);
        *shared = one_run(begin, LESSER(a.run - (begin - a.begin), b.run - (begin - b.begin)));
        return OVERLAPPING;
    }

    /* With equal strides only the distance between two slices matters, so b's last one stands for all of b's. */
    struct level outer = outer_level(a);
    uint64_t count = outer.count, shift = 0, slice_span = region_slice(a, 0).span;
    if (outer_level(b).stride == outer.stride) {
        shift = outer_level(b).count - 1;
        b = region_slice(b, shift);
        count += shift;
    }
    uint64_t b_last = b.begin + (b.span - 1);
    if (b_last < a.begin)
        return APART;
    uint64_t gap = b.begin > a.begin ? b.begin - a.begin : 0;
    uint64_t first = gap >= slice_span ? (gap - slice_span) / outer.stride + 1 : 0;
    uint64_t last = LESSER(count - 1, (b_last - a.begin) / outer.stride);
    uint64_t worth = first + 2 < last ? slices_worth_trying(outer.stride, slice_span, b) : UINT64_MAX;

    for (uint64_t index = first; index <= last && index - first < worth; index++) {
        if (--*steps < 0)
            return UNDECIDED;
        enum overlap found = overlap_within(region_slice(a, index), b, steps, shared);
        if (found == OVERLAPPING)
            shared->begin -= LESSER(index, shift) * outer.stride;
        if (found != APART)
            return found;
    }
    return APART;
}

enum overlap regions_overlap(struct region a, struct region b, int64_t steps, struct region *shared)
{
    struct region unwanted;
    return overlap_within(a, b, &steps, shared ? shared : &unwanted);
}

bool region_covers(struct region outer, struct region inner)
{
    if (inner.begin < outer.begin || inner.span > outer.span || inner.begin - outer.begin > outer.span - inner.span)
        return false;
    if (!outer.level_count)
        return true;
    struct level level = outer_level(outer);
    uint64_t index = (inner.begin - outer.begin) / level.stride, count = 1;
    if (outer_level(inner).stride == level.stride) {
        count = outer_level(inner).count;
        inner = region_slice(inner, 0);
    }
    return index + count <= level.count && region_covers(region_slice(outer, index), inner);
}

bool same_shape(struct region a, struct region b)
{
    return a.run == b.run && a.level_count == b.level_count &&
           (a.levels == b.levels || !a.level_count || !memcmp(a.levels, b.levels, a.level_count * sizeof *a.levels));
}
