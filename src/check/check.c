#include "check/check.h"

#include "check/declarations.h"
#include "check/rules/unwritten.h"
#include "check/suppress.h"
#include "trace/names.h"

#include <inttypes.h>

static void judge_parallel_batches(struct outcome *outcome, const struct declarations *declarations)
{
    struct trace *trace = outcome->trace;
    if (!trace->may_hide_parallel_batches || declarations->states_lanes ||
        arrlenu(trace->batches) <= trace->launch_count)
        return;
    outcome->took_batches_in_turn = trace->parallelism == 0;
    if (trace->parallelism > 1)
        arrput(trace->remarks,
               remark_of(DEPV_RULE_INCOMPLETE_TRACE, NO_BATCH,
                         mem_printf("batches may have run %" PRId64 " at a time, and the trace does not say which",
                                    trace->parallelism),
                         mem_printf("name the batches of each parallel loop with --parallel-batches FIRST-LAST:%" PRId64
                                    ", or pass --parallel-batches none if there is no such loop",
                                    trace->parallelism)));
}

static enum doubt doubt_about(const struct trace *trace, const struct finding *finding)
{
    if (finding->batch == NO_BATCH || finding->rule >= DEPV_RULE_DUPLICATE_LAUNCH)
        return DOUBT_NONE;
    const struct batch *batch = &trace->batches[finding->batch];
    if (batch->doubt)
        return batch->doubt;
    if (finding->first_access)
        return batch->hazard_doubt ? batch->hazard_doubt : trace->batches[finding->first_batch].hazard_doubt;
    if (finding->rule == DEPV_RULE_UNWRITTEN_READ && trace->writes_are_missing)
        return DOUBT_MISSING_WRITES;
    bool edges_are_pooled = arrlenu(trace->shared_edges) && arrlenu(trace->batches) > 1;
    return finding->rule == DEPV_RULE_CYCLE && edges_are_pooled ? DOUBT_SHARED_EDGES : DOUBT_NONE;
}

/* Gives each finding its slot and level, and drops those that a declaration settles. */
static void weigh_findings(struct outcome *outcome, const struct declarations *declarations)
{
    const struct trace *trace = outcome->trace;
    struct slot_guesser guesser = {0};
    size_t kept = 0;
    FOR_EACH (finding, outcome->findings) {
        if (finding->first_access && trace->cells_only_name_data)
            finding->slot =
                guess_slot(&guesser, trace, (struct placed_access){finding->first_access, finding->first_batch},
                           (struct placed_access){finding->second_access, finding->batch}, &finding->cells);
        if (is_declared_atomic(trace, declarations, finding))
            continue;
        if (!finding->doubt)
            finding->doubt = (uint8_t)doubt_about(trace, finding);
        outcome->findings[kept++] = *finding;
    }
    arrresize(outcome->findings, kept);
}

static void count_unsuppressed(struct outcome *outcome, struct suppressions *suppressions)
{
    size_t kept = 0;
    FOR_EACH (finding, outcome->findings) {
        if (is_suppressed(suppressions, outcome->trace, finding)) {
            outcome->coverage.suppressed++;
            continue;
        }
        ++*(finding_level(finding) == DEPV_LEVEL_ERROR ? &outcome->coverage.errors : &outcome->coverage.warnings);
        outcome->findings[kept++] = *finding;
    }
    arrresize(outcome->findings, kept);
}

static void apply_rules(struct outcome *outcome, const struct declarations *declarations, bool keeps_edges)
{
    struct trace *trace = outcome->trace;
    plan_stretches(trace, declarations, &outcome->notes);
    struct hazard_search search = {.keeps_edges = keeps_edges};
    /* Until the loader states them itself. */
    trace->doubts.maybe_atomic = DOUBT_MAYBE_ATOMIC;
    trace->doubts.uncertain_access = DOUBT_CELLS_ONLY;
    trace->doubts.shared_work = DOUBT_WRAP;
    for (size_t batch = 0; trace->lists_tasks && batch < arrlenu(trace->batches); batch++) {
        FOR_EACH_ROW (const struct task, task, &trace->tasks, batch)
            if (task->wrap != NO_WRAP) {
                table_mark(&trace->exclusions, (uint32_t)batch, 0);
                TABLE_ADD(&trace->exclusions, struct exclusion) =
                    (struct exclusion){task->id, batch << 32 | (uint32_t)task->wrap, true};
            }
        FOR_EACH_ROW (struct access, access, &trace->cells, batch)
            access->uncertain = trace->cells_are_by_instance;
        FOR_EACH_ROW (struct access, access, &trace->memory, batch)
            access->maybe_atomic &= !declarations->no_atomics;
    }
    struct key_index all = {.low_bits = 32};
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        key_index_add(&all, batch);
    key_index_seal(&all);
    table_group(&trace->exclusions, false, &all);
    find_hazards(trace, &search);
    outcome->findings = search.findings;
    outcome->slots_without_role = find_unwritten_reads(trace, search.timeline, &outcome->findings);
    mem_free(search.timeline.cells);
    mem_free(search.timeline.memory);
    judge_parallel_batches(outcome, declarations);
    FOR_EACH (remark, trace->remarks)
        arrput(outcome->findings, ((struct finding){.remark = remark,
                                                    .first_batch = remark->batch,
                                                    .batch = remark->batch,
                                                    .slot = remark->slot,
                                                    .rule = (uint8_t)remark->rule}));
    outcome->coverage = (depv_coverage){.batches = arrlenu(trace->batches),
                                        .tasks = search.task_count,
                                        .edges = trace->edge_rows,
                                        .accesses = trace->access_rows};
}

struct outcome check_run(const char *path, const depv_check_options *options, bool keeps_edges)
{
    struct declarations declarations = read_declarations(options);
    struct suppressions *suppressions = read_suppressions(options->suppress);
    struct outcome outcome = {.trace = trace_load(path, options->jobs)};
    apply_rules(&outcome, &declarations, keeps_edges);

    if (arrlenu(outcome.findings))
        trace_load_names(outcome.trace);
    weigh_findings(&outcome, &declarations);
    merge_findings(outcome.trace, outcome.findings);
    count_unsuppressed(&outcome, suppressions);
    outcome.groups = group_findings(outcome.trace, outcome.findings);
    note_unused_atomics(&declarations, &outcome.notes);
    note_unused_suppressions(suppressions, &outcome.notes);
    return outcome;
}
