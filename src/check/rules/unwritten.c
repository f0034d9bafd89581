#include "check/rules/unwritten.h"

#include "base/parallel.h"
#include "check/regions/canvas.h"

#include <inttypes.h>

/* A step is a `struct keyed`: its time, its access and its batch. */
#define STEP_BATCH(step) ((step)->extra)

/* Data that starts out unwritten: one fresh allocation, or the cells of all such slots together. */
struct area {
    const struct trace *trace;
    const struct fresh_allocation *allocation;
    struct keyed *steps;
    struct finding *findings;
    bool has_reads, is_too_complex;
};

static void add_step(struct area *area, size_t batch, size_t index, const struct access *access, uint32_t position)
{
    bool is_read = access->kind == ACCESS_READ;
    if (is_read && (access->unknown || position == NO_POSITION))
        return;
    area->has_reads |= is_read;
    uint64_t time = (uint64_t)batch << 33 | (uint64_t)position << 1 | is_read;
    arrput(area->steps, ((struct keyed){time, (uint32_t)index, (uint32_t)batch}));
}

static const struct access *accesses_of(const struct area *area)
{
    return table_rows(area->allocation ? &area->trace->memory : &area->trace->cells, 0);
}

static void report_bare(void *context, const struct keyed *step, uint64_t begin, uint64_t end)
{
    struct area *area = context;
    const struct access *read = &accesses_of(area)[step->index];
    if (!arrlenu(area->findings) || arrlast(area->findings).second_access != read) {
        struct finding finding = {.second_access = read,
                                  .first_batch = STEP_BATCH(step),
                                  .batch = STEP_BATCH(step),
                                  .slot = area->allocation ? area->allocation->slot : access_slot(read),
                                  .rule = DEPV_RULE_UNWRITTEN_READ};
        arrput(area->findings, finding);
    }
    struct cell_run **cells = &arrlast(area->findings).cells;
    if (area->allocation || end - begin == (uint64_t)read->extent + 1)
        return;
    if (*cells && arrlast(*cells).last + 1 == (uint32_t)begin)
        arrlast(*cells).last = (uint32_t)(end - 1);
    else
        arrput(*cells, ((struct cell_run){(uint32_t)begin, (uint32_t)(end - 1)}));
}

static void search_area(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct area *area = (struct area *)context + index;
    const struct batch *batches = area->trace->batches;
    const struct keyed *steps = area->steps;
    size_t count = area->has_reads ? arrlenu(steps) : 0;
    sort_keyed(area->steps, count);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first;
             end < count && batches[STEP_BATCH(&steps[end])].launch == batches[STEP_BATCH(&steps[first])].launch;)
            end++;
        struct canvas_job job = {area->trace, accesses_of(area), steps + first, end - first, report_bare, area};
        area->is_too_complex |= !find_bare_reads(&job);
    }
    arrfree(area->steps);
    area->has_reads = false;
}

static size_t gather_cells(struct area *area, const uint32_t *positions)
{
    const struct trace *trace = area->trace;
    struct key_index without_role = {0};
    size_t index = 0;
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct access, access, &trace->cells, batch) {
            const struct slot *slot = trace_slot(trace, access_slot(access));
            if (!slot || slot->role == NO_ROLE)
                key_index_add(&without_role, (uint64_t)access_slot(access));
            else if (slot->starts_unwritten && !access->touches_nothing)
                add_step(area, batch, index, access, positions[index]);
            index++;
        }
    key_index_seal(&without_role);
    size_t count = arrlenu(without_role.keys);
    key_index_free(&without_role);
    return count;
}

static void gather_own_accesses(const struct trace *trace, struct area *areas, const uint32_t *positions)
{
    const struct fresh_allocation *fresh = trace->fresh_allocations;
    size_t index = 0, count = arrlenu(fresh);
    for (size_t batch = 0; count && batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct access, access, &trace->memory, batch) {
            struct region own = access_allocation(trace, access);
            for (size_t i = lower_bound(fresh, count, sizeof *fresh, own.begin);
                 i < count && fresh[i].base == own.begin; i++)
                if (fresh[i].end - own.begin == own.span && !access->touches_nothing)
                    add_step(&areas[i], batch, index, access, positions[index]);
            index++;
        }
}

struct suspect {
    uint64_t base;
    uint64_t furthest_end; /* of this one and all before it */
    struct area *area;
};

/* What a tensor's own rows left bare may have been written through an alias, so those reads are tried again with every
 * write that overlaps them. Doing so from the start would fold all tensors of a reused workspace into one pitch. */
static void gather_aliases(const struct trace *trace, struct area *areas, const uint32_t *positions)
{
    const struct access *accesses = table_rows(&trace->memory, 0);
    struct suspect *suspects = NULL;
    for (struct area *area = areas; area < areas + arrlenu(trace->fresh_allocations); area++) {
        if (!area->findings)
            continue;
        FOR_EACH (finding, area->findings) {
            size_t index = (size_t)(finding->second_access - accesses);
            add_step(area, finding->batch, index, finding->second_access, positions[index]);
        }
        arrfree(area->findings);
        uint64_t end = GREATER(area->allocation->end, suspects ? arrlast(suspects).furthest_end : 0);
        arrput(suspects, ((struct suspect){area->allocation->base, end, area}));
    }
    for (size_t batch = 0; suspects && batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct access, write, &trace->memory, batch) {
            struct region region = access_region(trace, write);
            size_t i = lower_bound(suspects, arrlenu(suspects), sizeof *suspects, region.begin + region.span);
            for (; write->kind != ACCESS_READ && !write->touches_nothing && i > 0 &&
                   suspects[i - 1].furthest_end > region.begin;
                 i--)
                if (suspects[i - 1].area->allocation->end > region.begin)
                    add_step(suspects[i - 1].area, batch, (size_t)(write - accesses), write,
                             positions[write - accesses]);
        }
    arrfree(suspects);
}

static void report_too_complex(struct trace *trace, const struct fresh_allocation *allocation)
{
    struct remark remark = remark_of(DEPV_RULE_UNKNOWN_REGION, NO_BATCH,
                                     mem_printf("the views of the allocation at 0x%" PRIx64
                                                " have too many runs to look for unwritten reads",
                                                allocation->base),
                                     "its hazards were checked all the same; trace a smaller problem size");
    remark.slot = allocation->slot;
    arrput(trace->remarks, remark);
}

size_t find_unwritten_reads(struct trace *trace, struct timeline timeline, struct finding **findings)
{
    size_t count = 1 + arrlenu(trace->fresh_allocations);
    struct area *areas = NEW_ARRAY(struct area, count);
    for (size_t i = 0; i < count; i++)
        areas[i] = (struct area){.trace = trace, .allocation = i ? &trace->fresh_allocations[i - 1] : NULL};
    unsigned jobs = trace->access_rows < WORTH_THREADS ? 1 : trace->jobs;

    size_t without_role = gather_cells(&areas[0], timeline.cells);
    gather_own_accesses(trace, areas + 1, timeline.memory);
    parallel_for(jobs, count, search_area, areas);
    gather_aliases(trace, areas + 1, timeline.memory);
    parallel_for(jobs, count, search_area, areas);

    for (struct area *area = areas; area < areas + count; area++) {
        arrappend(*findings, area->findings, arrlenu(area->findings));
        arrfree(area->findings);
        if (area->is_too_complex && area->allocation)
            report_too_complex(trace, area->allocation);
    }
    mem_free(areas);
    return without_role;
}
