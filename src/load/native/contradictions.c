#include "load/native/contradictions.h"

#include "format/op_format.h"

#define GIVE_OWN_ID "cannot be told apart, which may hide a hazard or fake one; give each an id of its own"

static void add_id(struct table *ids, const struct csv_row *row, int seq_column, int task_column)
{
    table_mark(ids, (uint32_t)row->values[seq_column].number, 0);
    TABLE_ADD(ids, uint64_t) = row->values[task_column].bits;
}

static void take_launch_row(struct csv_row *row)
{
    add_id(&((struct part *)row->part)->launches, row, LAUNCH_SEQ, LAUNCH_TASK);
}

static void take_operator_row(struct csv_row *row)
{
    add_id(&((struct part *)row->part)->operators, row, OP_SEQ, OP_TASK);
}

static void take_instance_row(struct csv_row *row)
{
    struct part *part = row->part;
    if (!row->values[INSTANCE_KEY].number)
        return;
    table_mark(&part->instances, (uint32_t)row->values[INSTANCE_SEQ].number, 0);
    add_instance(part, row->values[INSTANCE_FUNC].bits, row->values[INSTANCE_KEY].number);
}

/* For files that are mostly names: a bad row might hide a contradiction, but is no reason to hide a hazard. */
static void read_what_it_can(struct native *native, struct csv_job job)
{
    job.skips_bad_rows = true;
    struct csv_outcome *file = outcome_of(native, job.format);
    *file = read_job(&native->loader, &job);
    if (file->problem)
        add_incomplete(native->loader.trace, mem_printf("a row was skipped: %s", file->problem),
                       "check the original file");
}

/* Until find_contradictions() frees them, trace.launches and trace.operators hold bare ids. */
void read_task_ids(struct native *native)
{
    static const struct column launches[MAX_COLUMNS] = {[LAUNCH_SEQ] = SEQ_COLUMN, [LAUNCH_TASK] = TASK_COLUMN};
    static const struct column operators[MAX_COLUMNS] = {[OP_SEQ] = SEQ_COLUMN, [OP_TASK] = TASK_COLUMN};
    static const struct column instances[] = {
        [INSTANCE_SEQ] = SEQ_COLUMN, [INSTANCE_FUNC] = FUNC_COLUMN, [INSTANCE_KEY] = KEY_COLUMN(false)};
    struct loader *loader = &native->loader;
    *outcome_of(native, &dv_launch_file) = read_large_file(loader, &dv_launch_file, launches, take_launch_row);
    read_what_it_can(native, large_file_job(loader, &dv_op_file, operators, take_operator_row));
    read_what_it_can(native, large_file_job(loader, &dv_instance_file, instances, take_instance_row));
}

static void report_duplicate(struct trace *trace, const struct flaw_kind *kind, uint32_t batch, uint64_t task)
{
    struct flaw flaw = flaw_of(kind, batch);
    flaw.second = (int64_t)task;
    arrput(trace->flaws, flaw);
    trace->batches[batch].doubt = DOUBT_DUPLICATE_LAUNCH;
}

static void find_repeated_ids(struct trace *trace, struct table *ids, const struct flaw_kind *kind)
{
    table_sort(ids, arrlenu(trace->batches));
    for (uint32_t batch = 0; ids->row_count && batch < arrlenu(trace->batches); batch++) {
        const uint64_t *tasks = table_rows(ids, batch);
        for (size_t i = 1; i < table_count(ids, batch); i++)
            if (tasks[i] == tasks[i - 1] && (i == 1 || tasks[i] != tasks[i - 2]))
                report_duplicate(trace, kind, batch, tasks[i]);
    }
}

static void list_tasks(const struct trace *trace, size_t batch, struct key_index *tasks)
{
#define ADD_TASKS(type, table, id)                       \
    FOR_EACH_ROW (const type, row, &trace->table, batch) \
    key_index_add(tasks, (uint64_t)(id))
    ADD_TASKS(struct access, cells, row->task);
    ADD_TASKS(struct access, memory, row->task);
    ADD_TASKS(struct edge, edges, row->from);
    ADD_TASKS(struct edge, edges, row->to);
    ADD_TASKS(struct lifetime_event, lifetime_events, row->task);
    ADD_TASKS(struct signal_use, signal_uses, row->task);
    ADD_TASKS(struct exclusion, exclusions, row->task);
    ADD_TASKS(uint64_t, launches, *row);
    ADD_TASKS(uint64_t, operators, *row);
    key_index_seal(tasks);
}

/* Rows give a function to an instance and not to a task, so only more functions than tasks prove anything. */
static void find_tasks_of_two_functions(struct trace *trace, uint32_t batch)
{
    static const struct flaw_kind kind = {DEPV_RULE_DUPLICATE_LAUNCH, "one id stands for tasks of two functions",
                                          "the tasks " GIVE_OWN_ID};
    const uint64_t *rows = table_rows(&trace->instances, batch);
    struct key_index tasks = {.low_bits = OP_BITS};
    for (size_t first = 0, end, count = table_count(&trace->instances, batch); first < count; first = end) {
        uint64_t prefix = rows[first] >> 32;
        for (end = first + 1; end < count && rows[end] >> 32 == prefix;)
            end++;
        if (end - first == 1)
            continue;
        if (!tasks.keys)
            list_tasks(trace, batch, &tasks);
        size_t own = lower_bound(tasks.keys, arrlenu(tasks.keys), sizeof *tasks.keys, prefix << OP_BITS);
        size_t past = lower_bound(tasks.keys, arrlenu(tasks.keys), sizeof *tasks.keys, (prefix + 1) << OP_BITS);
        if (own < past && past - own < end - first)
            report_duplicate(trace, &kind, batch, tasks.keys[own]);
    }
    key_index_free(&tasks);
}

static void report_two_grids(struct trace *trace, struct slot *slot)
{
    add_incomplete(trace, mem_printf("slot %d is given two different grids", slot->id),
                   "cells of one grid cannot be compared with those of another, which may hide a hazard or fake one; "
                   "use one grid for the slot, or record its addresses instead");
    arrlast(trace->flaws).slot = slot->id;
    slot->starts_unwritten = false;
}

/* Two tensors may take turns in a slot, so its roles are in doubt only if something is read before it is written. */
static void doubt_role(struct trace *trace, struct slot *slot)
{
    slot->starts_unwritten = slot->is_inherited = true;
    add_reason(trace, &trace->doubts.inherited_slot,
               add_source_doubt(trace, "the slot also has a role in which it holds data",
                                "give each tensor a slot of its own"));
}

static void judge_slots(struct trace *trace)
{
    bool grids_differ = false;
    for (struct slot *slot = trace->slots; slot; slot = slot->next) {
        grids_differ |= slot->has_two_grids;
        if (slot->has_two_grids)
            report_two_grids(trace, slot);
        else if (slot->has_two_roles && !slot->is_inherited)
            doubt_role(trace, slot);
    }
    if (!grids_differ)
        return;
    add_reason(
        trace, &trace->doubts.uncertain_access,
        add_source_doubt(trace, "the slot has two grids, whose cells need not be the same data", "use one grid"));
    FOR_ALL_ROWS (struct access, access, &trace->cells) {
        const struct slot *slot = trace_slot(trace, access_slot(access));
        access->uncertain |= slot && slot->has_two_grids;
    }
}

void find_contradictions(struct trace *trace)
{
    static const struct flaw_kind launched_twice = {DEPV_RULE_DUPLICATE_LAUNCH, "a task was launched more than once",
                                                    "its launches " GIVE_OWN_ID};
    static const struct flaw_kind described_twice = {DEPV_RULE_DUPLICATE_LAUNCH, "one id stands for two operators",
                                                     "they " GIVE_OWN_ID};
    find_repeated_ids(trace, &trace->launches, &launched_twice);
    find_repeated_ids(trace, &trace->operators, &described_twice);
    table_sort(&trace->instances, arrlenu(trace->batches));
    table_drop_repeats(&trace->instances, arrlenu(trace->batches));
    for (uint32_t batch = 0; trace->instances.row_count && batch < arrlenu(trace->batches); batch++)
        if (!trace->batches[batch].doubt)
            find_tasks_of_two_functions(trace, batch);
    table_free(&trace->launches);
    table_free(&trace->operators);
    judge_slots(trace);
}
