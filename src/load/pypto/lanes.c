/* Which batches overlap. Each iteration of a parallel loop is a lane, and the iterations up to a barrier or a serial
 * batch are one stretch: parallel=True promises that they are independent, however few run at a time. */
#include "base/text.h"
#include "load/pypto/pypto.h"

#include <inttypes.h>

#define KEEP_CONTROL_FLOW \
    "keep that file with the run or, if the kernel has no parallel loop, pass --parallel-batches none"

static void take_workspace_row(struct csv_row *row)
{
    struct pypto_part *part = row->part;
    table_mark(&part->own_rows, (uint32_t)row->values[WORKSPACE_SEQ].number, row->values[WORKSPACE_FUNC].bits);
    if (row->values[WORKSPACE_END].bits)
        TABLE_ADD(&part->own_rows, uint64_t) = row->values[WORKSPACE_BEGIN].bits;
}

static void merge_workspaces(void *part, void *pypto)
{
    table_merge(&((struct pypto *)pypto)->workspaces, &((struct pypto_part *)part)->own_rows);
}

static bool has_parallel_loop(const struct pypto *pypto)
{
    FOR_EACH (flow, pypto->flow_files)
        if ((*flow)->has_parallel_loop)
            return true;
    return false;
}

/* Even without a parallel loop, a tear in this file shows that the process did not end well. */
void read_pypto_workspaces(struct pypto *pypto)
{
    static const struct column last_column[] = {[WORKSPACE_END] = {COLUMN_TEXT}};
    static const struct column columns[] = {[WORKSPACE_SEQ] = SEQ_COLUMN,
                                            [WORKSPACE_FUNC] = FUNC_COLUMN,
                                            [WORKSPACE_BEGIN] = {COLUMN_UNSIGNED},
                                            [WORKSPACE_END] = {COLUMN_UNSIGNED}};
    const struct trace *trace = pypto->loader.trace;
    if (!has_parallel_loop(pypto)) {
        pypto->workspace_file = read_large_file(&pypto->loader, &dv_workspace_file, last_column, ignore_row);
        return;
    }
    struct csv_job job = large_file_job(&pypto->loader, &dv_workspace_file, columns, take_workspace_row);
    job.part_size = sizeof(struct pypto_part);
    job.merge = merge_workspaces;
    pypto->workspace_file = read_job(&pypto->loader, &job);
    if (pypto->loader.by_launch && table_launch_count(&pypto->workspaces) != trace->launch_count)
        table_free(&pypto->workspaces);
    table_group(&pypto->workspaces, pypto->loader.by_launch, &trace->batch_keys);
}

/* Each lane has its own workspace, and starts it afresh in each batch. Neighbouring iterations never share a lane. */
static unsigned likely_by_workspace(const struct table *workspaces, size_t batch)
{
    if (batch == 0 || !table_count(workspaces, batch) || !table_count(workspaces, batch - 1))
        return PASSES_ANYTHING;
    bool is_same = *(uint64_t *)table_rows(workspaces, batch) == *(uint64_t *)table_rows(workspaces, batch - 1);
    return is_same ? PASSES_NOTHING : PASSES_MARKER | PASSES_BARRIER;
}

/* Gives each task its trip. Returns what may lie between the batch and the one before it, or 0 if the control flow
 * cannot have made this batch. */
static unsigned follow_batch(struct pypto *pypto, size_t batch, unsigned likely)
{
    struct iterations *iterations = &pypto->iterations;
    const struct pypto_task *first = table_rows(&pypto->tasks, batch);
    unsigned op_bits = pypto->loader.trace->op_bits, before = 0;
    FOR_EACH_ROW (struct pypto_task, task, &pypto->tasks, batch) {
        if (task == first || task->id >> op_bits != task[-1].id >> op_bits) {
            uint32_t root = root_statement(iterations->flow, task->root_index);
            unsigned passes =
                advance_to_root(iterations, root, task == first, task == first ? likely : PASSES_ANYTHING);
            if (!passes)
                return 0;
            before = task == first ? passes : before;
        }
        task->trip = iterations->trip;
    }
    return before;
}

static bool is_in_parallel_loop(const struct iterations *iterations)
{
    return iterations->flow->statements[iterations->root].parallel_loop != NO_STATEMENT;
}

/* A barrier that may or may not be there would order all that came before it, and not only the last batch. */
static void doubt_stretch(struct trace *trace, size_t last)
{
    for (struct batch *batch = &trace->batches[last]; batch->overlaps_previous; batch--)
        batch->may_follow_previous = batch->lane != batch[-1].lane;
}

static bool follow_control_flow(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    struct iterations *iterations = &pypto->iterations;
    bool may_hold_barrier = false;
    size_t unfinished = 0;
    for (size_t i = 0; i < arrlenu(trace->batches); i++) {
        struct batch *batch = &trace->batches[i];
        if (i == 0 || batch[-1].launch != batch->launch)
            iterations->root = NO_STATEMENT;
        bool follows_iteration = is_in_parallel_loop(iterations);
        unsigned passes =
            follow_batch(pypto, i, follows_iteration ? likely_by_workspace(&pypto->workspaces, i) : PASSES_ANYTHING);
        if (!passes)
            return false;
        bool ends_launch = i + 1 == arrlenu(trace->batches) || batch[1].launch != batch->launch;
        unfinished += ends_launch && !may_finish(iterations);
        batch->overlaps_previous = follows_iteration && is_in_parallel_loop(iterations) && passes != PASSES_BARRIER;
        if (batch->overlaps_previous) {
            batch->lane = batch[-1].lane + (passes != PASSES_NOTHING);
            batch->may_follow_previous = passes != PASSES_NOTHING && passes != PASSES_MARKER;
            may_hold_barrier |= passes & PASSES_BARRIER;
        } else if (may_hold_barrier) {
            doubt_stretch(trace, i - 1);
            may_hold_barrier = false;
        }
    }
    if (may_hold_barrier)
        doubt_stretch(trace, arrlenu(trace->batches) - 1);
    pypto->stops_early = unfinished > 0;
    return true;
}

void run_batches_in_turn(struct trace *trace)
{
    FOR_EACH (batch, trace->batches) {
        batch->lane = 0;
        batch->overlaps_previous = batch->may_follow_previous = false;
    }
}

static bool launches_every_root(const struct control_flow *flow, const struct table *tasks)
{
    FOR_ALL_ROWS (const struct pypto_task, task, tasks) {
        uint32_t root = root_statement(flow, task->root_index);
        if (root == NO_STATEMENT || flow->statements[root].hash != task->root_hash)
            return false;
    }
    return true;
}

/* Without a parallel loop batches run in turn, even if the way through the loops cannot be followed. */
static bool follow_some_control_flow(struct pypto *pypto, bool *has_parallel_loop_of_its_own)
{
    FOR_EACH (flow, pypto->flow_files) {
        if (!launches_every_root(*flow, &pypto->tasks))
            continue;
        pypto->iterations = (struct iterations){.flow = *flow};
        if (follow_control_flow(pypto))
            return true;
        run_batches_in_turn(pypto->loader.trace);
        FOR_ALL_ROWS (struct pypto_task, task, &pypto->tasks)
            task->trip = NO_TRIP;
        if (!(*flow)->has_parallel_loop)
            return true;
        *has_parallel_loop_of_its_own = true;
    }
    pypto->iterations = (struct iterations){0};
    return false;
}

static const char *why_overlap_is_unknown(const struct pypto *pypto)
{
    char *text = NULL;
    if (pypto->parallelism > 1)
        text_printf(&text, "batches may have run %" PRId64 " at a time, and ", pypto->parallelism);
    text_add(&text, pypto->flow_files ? "the run does not fit its " : "the run lacks ");
    text_add(&text, CONTROL_FLOW_FILES ", which says which batches overlapped");
    return text;
}

static void take_any_batches_to_overlap(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    FOR_EACH (batch, trace->batches)
        if (batch != trace->batches && batch[-1].launch == batch->launch) {
            batch->overlaps_previous = batch->may_follow_previous = pypto->takes_batches_to_overlap = true;
            batch->lane = batch[-1].lane + 1;
        }
    trace->doubts.uncertain_edge = add_source_doubt(trace, why_overlap_is_unknown(pypto), KEEP_CONTROL_FLOW);
}

void report_carry(struct pypto *pypto, uint32_t first_batch, uint32_t second_batch)
{
    struct trace *trace = pypto->loader.trace;
    pypto->has_carry = true;
    add_incomplete(
        trace,
        mem_printf("batch %u uses what batch %u stores; %s", trace->batches[second_batch].seq,
                   trace->batches[first_batch].seq, why_overlap_is_unknown(pypto)),
        "batches were checked as if they ran in turn, which those of a parallel loop do not; " KEEP_CONTROL_FLOW);
}

void put_batches_on_lanes(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    bool is_parallel = false, is_followed = follow_some_control_flow(pypto, &is_parallel);
    if (pypto->declarations.states_lanes && (is_followed || is_parallel))
        arrput(trace->notes, "--parallel-batches was not used, since the run's control-flow file says which overlap");
    if (is_followed) {
        trace->doubts.uncertain_edge = add_source_doubt(
            trace, "a loop's bounds are known only at run time, so the run does not show where an iteration ends",
            "check the kernel once with literal bounds");
    } else if (pypto->declarations.states_lanes && !is_parallel) {
        declare_lanes(trace, &pypto->declarations);
    } else if (pypto->parallelism != 1) {
        take_any_batches_to_overlap(pypto);
    }
}
