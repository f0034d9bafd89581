#include "check/regions/footprints.h"

static uint64_t owner_key(uint64_t task, bool in_cells)
{
    return task << 1 | in_cells;
}

static uint64_t by_begin(const void *touch, const void *context)
{
    (void)context;
    return ((const struct touch *)touch)->begin;
}

static uint64_t last_element(const struct trace *trace, const struct access *access)
{
    return access->begin + (access_region(trace, access).span - 1);
}

static void add_touches(struct footprints *footprints, const struct table *table, size_t batch,
                        const struct key_index *tasks)
{
    FOR_EACH_ROW (const struct access, access, table, batch)
        if (!access->touches_nothing && (!tasks || key_index_rank(tasks, access->task) != NO_RANK))
            arrput(footprints->touches, ((struct touch){owner_key(access->task, access->is_cell), access->begin,
                                                        last_element(footprints->trace, access), access}));
}

void index_footprints(struct footprints *footprints, const struct trace *trace, size_t batch,
                      const struct key_index *tasks)
{
    footprints->trace = trace;
    arrresize(footprints->touches, 0);
    add_touches(footprints, &trace->cells, batch, tasks);
    add_touches(footprints, &trace->memory, batch, tasks);
    struct touch *touches = footprints->touches;
    sort_records(touches, arrlenu(touches), sizeof *touches, by_begin, NULL);
    sort_records(touches, arrlenu(touches), sizeof *touches, leading_key, NULL);
    for (size_t i = 1; i < arrlenu(touches); i++)
        if (touches[i].owner == touches[i - 1].owner)
            touches[i].farthest = GREATER(touches[i].farthest, touches[i - 1].farthest);
}

struct footprint footprint_of(const struct footprints *footprints, int64_t task, bool in_cells)
{
    const struct touch *touches = footprints->touches;
    uint64_t owner = owner_key((uint64_t)task, in_cells);
    return (struct footprint){touches + lower_bound(touches, arrlenu(touches), sizeof *touches, owner),
                              touches + lower_bound(touches, arrlenu(touches), sizeof *touches, owner + 1)};
}

static void add_overlaps(const struct trace *trace, struct footprint first, struct footprint second,
                         struct access_pair **pairs)
{
    for (const struct touch *own = first.first; own < first.end; own++) {
        while (second.first < second.end && second.first->farthest < own->begin)
            second.first++;
        uint64_t last = last_element(trace, own->access);
        for (const struct touch *other = second.first; other < second.end && other->begin <= last; other++) {
            if (access_space(trace, own->access) != access_space(trace, other->access))
                continue;
            enum overlap overlap = regions_overlap(access_region(trace, own->access),
                                                   access_region(trace, other->access), MAX_COMPARED_RUNS, NULL);
            bool is_certain = overlap == OVERLAPPING && !own->access->unknown && !other->access->unknown;
            if (overlap != APART)
                arrput(*pairs, ((struct access_pair){own->access, other->access, is_certain}));
        }
    }
}

void find_shared_data(const struct footprints *of_first, int64_t first, const struct footprints *of_second,
                      int64_t second, struct access_pair **pairs)
{
    const struct trace *trace = of_first->trace;
    arrclear(*pairs);
    if (!trace->cells_only_name_data)
        add_overlaps(trace, footprint_of(of_first, first, true), footprint_of(of_second, second, true), pairs);
    add_overlaps(trace, footprint_of(of_first, first, false), footprint_of(of_second, second, false), pairs);
}
