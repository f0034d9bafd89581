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

/* The least n for which n * step % modulus is from `low` to `high`, by Euclid's algorithm; UINT64_MAX if there is none.
 */
static uint64_t first_multiple_within(uint64_t step, uint64_t modulus, uint64_t low, uint64_t high)
{
    if (low == 0 || step == 0)
        return low == 0 ? 0 : UINT64_MAX;
    if ((low - 1) / step < high / step)
        return (low - 1) / step + 1;
    uint64_t laps = first_multiple_within(modulus % step, step, step - high % step, step - low % step);
    return laps == UINT64_MAX ? laps : (uint64_t)(((__uint128_t)modulus * laps + low - 1) / step + 1);
}

/* How many slices, from the one that begins at `begin` on, fall wholly between the repetitions of `other`. */
static uint64_t slices_in_gaps(uint64_t begin, uint64_t slice_span, uint64_t stride, struct region other)
{
    uint64_t period = outer_level(other).stride, width = period ? region_slice(other, 0).span : 0;
    if (width >= period || slice_span > period - width)
        return 0;
    uint64_t past = (begin + (slice_span - 1) - other.begin) % period, reach = width + (slice_span - 1);
    return past < reach ? 0
                        : first_multiple_within(stride % period, period, period - past, period - past + (reach - 1));
}

bool lies_in_gap(struct region region, uint64_t begin, uint64_t span)
{
    return begin >= region.begin && slices_in_gaps(begin, span, 0, region) > 0;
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
        uint64_t skipped =
            index + 2 < last ? slices_in_gaps(a.begin + index * outer.stride, slice_span, outer.stride, b) : 0;
        if (skipped > last - index)
            break;
        index += skipped;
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

bool region_covers_runs(struct region outer, struct region inner, int64_t *steps)
{
    if (region_covers(outer, inner))
        return true;
    for (uint64_t index = 0; inner.level_count && index < outer_level(inner).count; index++)
        if (--*steps < 0 || !region_covers_runs(outer, region_slice(inner, index), steps))
            return false;
    return inner.level_count > 0;
}

bool same_shape(struct region a, struct region b)
{
    return a.run == b.run && a.level_count == b.level_count &&
           (a.levels == b.levels || !a.level_count || !memcmp(a.levels, b.levels, a.level_count * sizeof *a.levels));
}
