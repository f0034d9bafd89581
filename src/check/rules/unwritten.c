/* Replay order is one way in which the tasks can run, through signals and across ranks too, so a read that is early in
 * it can be early. A write that comes earlier only by chance is unordered with the read, and so a hazard. */
#include "check/rules/unwritten.h"

#include "base/parallel.h"
#include "base/thresholds.h"
#include "check/regions/canvas.h"

#include <inttypes.h>

/* What one task does, in turn. The odd ones paint the canvas. */
enum phase { FIRST_READS, WRITES, READS, ATOMIC_WRITES, PHASE_BITS = 2 };

/* One for each thread. A step is a `struct keyed`: its time, its row and its batch. */
struct worker {
    const struct checker *checker;
    const struct table *table;
    struct keyed *steps;
    struct canvas canvas;
    struct found found;
    char gap[CACHE_LINE];
};

struct checker {
    const struct trace *trace;
    struct timeline timeline;
    uint32_t *stretch_starts;    /* by batch */
    uint32_t *row_starts, *rows; /* of each allocation that starts unwritten */
    uint32_t *share_starts;      /* the allocations that a thread takes at a time */
    struct worker workers[MAX_JOBS];
};

static bool is_paint(const struct keyed *step)
{
    return step->key & 1;
}

static void add_steps(struct worker *worker, uint32_t batch, uint32_t row, uint32_t position)
{
    const struct access *access = (const struct access *)worker->table->bytes + row;
    uint64_t time = ((uint64_t)worker->checker->stretch_starts[batch] << 32 | position) << PHASE_BITS;
    bool updates = access->kind == ACCESS_ATOMIC && !access->maybe_atomic;
    if (access->touches_nothing)
        return;
    if (access->kind != ACCESS_READ)
        arrput(worker->steps, ((struct keyed){time | (updates ? ATOMIC_WRITES : WRITES), row, batch}));
    if ((updates || access->kind == ACCESS_READ) && position != NO_POSITION && !(access->unknown && access->uncertain))
        arrput(worker->steps, ((struct keyed){time | (access->precedes_own_writes ? FIRST_READS : READS), row, batch}));
}

static void list_bare_parts(struct finding *finding, const struct bare_part *parts, bool is_all_bare)
{
    if (!finding->second_access->is_cell) {
        arrappend(finding->bare_parts, parts, LESSER(arrlenu(parts), MAX_BARE_PARTS));
        return;
    }
    for (const struct bare_part *part = parts; !is_all_bare && part < parts + arrlenu(parts); part++)
        add_cells_within(bare_region(part), 0, UINT64_MAX, &finding->cells);
}

static void report_read(void *context, const struct keyed *step, const struct bare_part *parts, bool is_all_bare)
{
    struct worker *worker = context;
    const struct trace *trace = worker->checker->trace;
    const struct access *read = (const struct access *)worker->table->bytes + step->index;
    struct finding finding = {
        .second_access = read, .first_batch = step->extra, .batch = step->extra, .rule = DEPV_RULE_UNWRITTEN_READ};
    finding.slot = read->is_cell ? access_slot(read) : trace->allocations[trace->memory_allocations[step->index]].slot;
    /* A read of some part of a slot may stand for more cells than the slot has. */
    if (read->unknown && !is_all_bare && read->is_cell)
        return;
    if (read->unknown && !is_all_bare)
        finding.doubt = DOUBT_UNKNOWN_REGION;
    else if (read->uncertain && !(read->is_cell && trace->cells_are_by_instance))
        finding.doubt = trace->doubts.uncertain_access;
    else if (read->is_cell && trace_slot(rank_trace(trace, finding.batch), finding.slot)->is_inherited)
        finding.doubt = trace->doubts.inherited_slot;
    list_bare_parts(&finding, parts, is_all_bare);
    arrput(worker->found.findings, finding);
}

/* Takes the steps before a time. Returns false if their regions are too intricate. */
static bool replay_steps(struct worker *worker, uint64_t end_time)
{
    size_t count = 0;
    bool has_reads = false;
    FOR_EACH (step, worker->steps)
        if (step->key < end_time) {
            has_reads |= !is_paint(step);
            worker->steps[count++] = *step;
        }
    if (!has_reads)
        return true;
    sort_keyed(worker->steps, count);
    struct canvas_job job = {
        worker->checker->trace, (const struct access *)worker->table->bytes, worker->steps, count, report_read, worker};
    return find_bare_parts(&worker->canvas, &job);
}

/* Each launch of each rank has slots of its own. Returns how many were passed over for having no role. */
static size_t check_slots(struct worker *worker, uint32_t first_batch, uint32_t end_batch)
{
    const struct trace *trace = worker->checker->trace;
    const uint32_t *positions = worker->checker->timeline.cells;
    struct key_index without_role = {0};
    const struct slot *slot = NULL;
    arrclear(worker->steps);
    for (uint32_t batch = first_batch, row = (uint32_t)table_start(&trace->cells, batch); batch < end_batch; batch++)
        FOR_EACH_ROW (const struct access, access, &trace->cells, batch) {
            if (!slot || slot->id != access_slot(access))
                slot = trace_slot(rank_trace(trace, batch), access_slot(access));
            if (!slot || slot->role == NO_ROLE)
                key_index_add(&without_role, (uint64_t)access_slot(access));
            else if (slot->starts_unwritten)
                add_steps(worker, batch, row, positions[row]);
            row++;
        }
    replay_steps(worker, UINT64_MAX);
    key_index_seal(&without_role);
    size_t count = arrlenu(without_role.keys);
    key_index_free(&without_role);
    return count;
}

static size_t check_all_slots(struct worker *worker)
{
    const struct batch *batches = worker->checker->trace->batches;
    size_t without_role = 0;
    worker->table = &worker->checker->trace->cells;
    for (uint32_t first = 0, end = 0; worker->table->row_count && first < arrlenu(batches); first = end) {
        while (end < arrlenu(batches) && batches[end].rank == batches[first].rank &&
               batches[end].launch == batches[first].launch)
            end++;
        size_t count = check_slots(worker, first, end);
        without_role = GREATER(without_role, count);
    }
    return without_role;
}

static void report_too_intricate(struct worker *worker, const struct allocation *allocation)
{
    struct flaw flaw = flaw_saying(DEPV_RULE_UNKNOWN_REGION, NO_BATCH,
                                   mem_printf("the views of the allocation at 0x%" PRIx64
                                              " have too many runs to look for unwritten reads",
                                              allocation->begin),
                                   "its hazards were checked all the same; trace a smaller problem size");
    flaw.slot = allocation->slot;
    arrput(worker->found.flaws, flaw);
}

/* Nothing after a write of the whole allocation matters, and that is mostly the first step. */
static void check_allocation(struct worker *worker, uint32_t place)
{
    const struct checker *checker = worker->checker;
    const struct trace *trace = checker->trace;
    const struct allocation *allocation = &trace->allocations[place];
    uint64_t filled = UINT64_MAX;
    arrclear(worker->steps);
    for (uint32_t i = checker->row_starts[place]; i < checker->row_starts[place + 1]; i++)
        add_steps(worker, batch_with_row(trace, &trace->memory, checker->rows[i]), checker->rows[i],
                  checker->timeline.memory[checker->rows[i]]);
    FOR_EACH (step, worker->steps) {
        if (!is_paint(step) || step->key >= filled)
            continue;
        struct region region = access_region(trace, (const struct access *)trace->memory.bytes + step->index);
        if (region.begin <= allocation->begin && region.begin + region.run >= allocation->end)
            filled = step->key;
    }
    if (!replay_steps(worker, filled))
        report_too_intricate(worker, allocation);
}

static void check_share(void *context, size_t share, unsigned worker_number)
{
    struct checker *checker = context;
    struct worker *worker = &checker->workers[worker_number];
    worker->table = &checker->trace->memory;
    for (uint32_t place = checker->share_starts[share]; place < checker->share_starts[share + 1]; place++)
        check_allocation(worker, place);
}

static bool starts_unwritten(const struct trace *trace, size_t row)
{
    return trace->memory_allocations[row] != NO_ALLOCATION &&
           !trace->allocations[trace->memory_allocations[row]].holds_data;
}

static void list_rows_by_allocation(struct checker *checker)
{
    const struct trace *trace = checker->trace;
    size_t count = arrlenu(trace->allocations);
    uint32_t *starts = checker->row_starts = NEW_ZEROED(uint32_t, count + 2);
    for (size_t row = 0; row < trace->memory.row_count; row++)
        if (starts_unwritten(trace, row))
            starts[trace->memory_allocations[row] + 2]++;
    counts_to_starts(starts, count + 2);
    checker->rows = NEW_ARRAY(uint32_t, starts[count + 1]);
    for (uint32_t row = 0; row < trace->memory.row_count; row++)
        if (starts_unwritten(trace, row))
            checker->rows[starts[trace->memory_allocations[row] + 1]++] = row;

    for (uint32_t place = 0; place < count; place++)
        if (!place || starts[place] - starts[arrlast(checker->share_starts)] >= thresholds.share_rows)
            arrput(checker->share_starts, place);
    arrput(checker->share_starts, (uint32_t)count);
}

static void check_all_allocations(struct checker *checker)
{
    const struct trace *trace = checker->trace;
    if (!trace->memory_allocations || !arrlenu(trace->allocations))
        return;
    list_rows_by_allocation(checker);
    unsigned jobs = trace->memory.row_count < thresholds.threaded_steps ? 1 : trace->jobs;
    parallel_for(jobs, arrlenu(checker->share_starts) - 1, check_share, checker);
    mem_free(checker->row_starts);
    mem_free(checker->rows);
    arrfree(checker->share_starts);
}

void find_unwritten_reads(const struct trace_facts *facts, struct found *found)
{
    const struct trace *trace = facts->trace;
    struct checker checker = {trace, facts->timeline, NEW_ARRAY(uint32_t, arrlenu(trace->batches))};
    for (uint32_t batch = 0; batch < arrlenu(trace->batches); batch++)
        checker.stretch_starts[batch] =
            batch && trace->batches[batch].overlaps_previous ? checker.stretch_starts[batch - 1] : batch;
    for (unsigned i = 0; i < MAX_JOBS; i++)
        checker.workers[i].checker = &checker;

    *facts->slots_without_role = check_all_slots(checker.workers);
    check_all_allocations(&checker);
    for (struct worker *worker = checker.workers; worker < checker.workers + trace->jobs; worker++) {
        arrappend(found->findings, worker->found.findings, arrlenu(worker->found.findings));
        arrappend(found->flaws, worker->found.flaws, arrlenu(worker->found.flaws));
        arrfree(worker->found.findings);
        arrfree(worker->steps);
        canvas_release(&worker->canvas);
    }
    mem_free(checker.stretch_starts);
}
