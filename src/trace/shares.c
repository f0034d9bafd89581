/* Moves what each access has of a shared range into that range's space, where its addresses are offsets. */
#include "trace/cut.h"
#include "trace/spaces.h"

#include <stdlib.h>

/* A share holds for the whole trace, unless it is made in an allocation that is freed: then it is that one's alone. */
struct mapping {
    uint64_t only_for; /* that allocation, or NO_ALLOCATION */
    uint64_t begin, end;
    uint64_t furthest_end; /* of this one and all before it with the same `only_for` */
    uint32_t holder, space;
};

struct sharing {
    struct trace *trace;
    struct mapping *mappings, *found;
    struct cutter cutter;
};

static int by_place(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;
    return a->only_for != b->only_for ? COMPARE(a->only_for, b->only_for)
           : a->begin != b->begin     ? COMPARE(a->begin, b->begin)
                                      : COMPARE(a->space, b->space);
}

static int by_begin(const void *left, const void *right)
{
    return COMPARE(((const struct mapping *)left)->begin, ((const struct mapping *)right)->begin);
}

static void list_ranges(struct trace *trace, const struct share *shares)
{
    FOR_EACH (share, shares)
        arrput(trace->shared_ranges, ((struct shared_range){share->key, share->end - share->begin, share->begin,
                                                            .holder = share->holder, .blocks = share->blocks}));
    merge_shared_ranges(trace, (uint32_t)arrlenu(trace->allocations) + 1);
    /* If a key stands for one allocation after another, a peer's rows do not say which they mean. */
    FOR_EACH (share, shares)
        if (share->holder != NO_ALLOCATION && find_shared_range(trace, share->key)->holder != share->holder)
            find_shared_range(trace, share->key)->holder = NO_ALLOCATION;
}

static struct mapping *list_mappings(const struct trace *trace, const struct share *shares)
{
    struct mapping *mappings = NULL;
    FOR_EACH (share, shares) {
        bool ends = share->holder < share->epoch && trace->allocations[share->holder].is_freed;
        arrput(mappings, ((struct mapping){ends ? share->holder : NO_ALLOCATION, share->begin, share->end, share->end,
                                           share->holder, find_shared_range(trace, share->key)->space}));
    }
    if (mappings)
        qsort(mappings, arrlenu(mappings), sizeof *mappings, by_place);
    size_t kept = 1;
    for (size_t i = 1; i < arrlenu(mappings); i++) {
        if (mappings[i].only_for == mappings[kept - 1].only_for)
            mappings[i].furthest_end = GREATER(mappings[i].end, mappings[kept - 1].furthest_end);
        if (by_place(&mappings[i], &mappings[kept - 1]) != 0)
            mappings[kept++] = mappings[i];
    }
    arrtruncate(mappings, kept);
    return mappings;
}

static void note_overlaps(struct trace *trace, const struct mapping *mappings)
{
    struct shared_range *ranges = trace->shared_ranges;
    const struct mapping *outer = mappings;
    FOR_EACH (mapping, mappings) {
        bool overlaps = mapping->only_for == outer->only_for && mapping->begin < outer->end;
        if (overlaps && mapping->space != outer->space)
            ranges[mapping->space - ranges->space].outer = &ranges[outer->space - ranges->space];
        if (!overlaps || mapping->end > outer->end)
            outer = mapping;
    }
}

static void find_mappings(struct sharing *sharing, uint64_t only_for, struct region region, uint32_t allocation)
{
    const struct mapping *all = sharing->mappings;
    size_t first = lower_bound(all, arrlenu(all), sizeof *all, only_for);
    size_t count = lower_bound(all, arrlenu(all), sizeof *all, only_for + 1) - first;
    size_t place = count ? first + lower_bound(&all[first].begin, count, sizeof *all, region_end(region)) : first;
    for (; place > first && all[place - 1].furthest_end > region.begin; place--) {
        const struct mapping *mapping = &all[place - 1];
        bool is_of_earlier_life = mapping->holder != NO_ALLOCATION && allocation < mapping->holder;
        if (mapping->end > region.begin && !is_of_earlier_life)
            arrput(sharing->found, *mapping);
    }
}

static void share_row(struct sharing *sharing, size_t row)
{
    struct trace *trace = sharing->trace;
    struct cutter *cutter = &sharing->cutter;
    const struct access *access = (struct access *)trace->memory.bytes + row;
    struct destination own = {trace->memory_spaces[row], trace->memory_allocations[row]};
    arrclear(sharing->found);
    find_mappings(sharing, NO_ALLOCATION, access_region(trace, access), own.allocation);
    if (own.allocation != NO_ALLOCATION)
        find_mappings(sharing, own.allocation, access_region(trace, access), own.allocation);
    if (!arrlenu(sharing->found) || access->touches_nothing)
        return;
    if (arrlenu(sharing->found) > 1)
        qsort(sharing->found, arrlenu(sharing->found), sizeof *sharing->found, by_begin);

    begin_cut(cutter, row);
    uint64_t reached = 0;
    FOR_EACH (mapping, sharing->found) {
        cut_piece(cutter, reached, mapping->begin, own);
        struct destination shared = {mapping->space, NO_ALLOCATION, mapping->begin};
        if (cut_piece(cutter, mapping->begin, mapping->end, shared) && own.allocation != NO_ALLOCATION)
            add_use_of_row(trace, row, own.allocation, LIFETIME_USE);
        reached = GREATER(reached, mapping->end);
    }
    cut_piece(cutter, reached, UINT64_MAX, own);
    end_cut(cutter);
}

void assign_shared_ranges(struct trace *trace, const struct share *shares)
{
    if (!arrlenu(shares))
        return;
    list_ranges(trace, shares);
    struct sharing sharing = {trace, list_mappings(trace, shares), NULL, {trace}};
    note_overlaps(trace, sharing.mappings);
    for (size_t row = 0, count = trace->memory.row_count; row < count; row++)
        share_row(&sharing, row);
    arrfree(sharing.mappings);
    arrfree(sharing.found);
}
