/* dyn_topo.txt: the tasks and edges of a run of PyPTO's, and how often its kernel was launched. */
#include "load/files.h"
#include "load/pypto/pypto.h"

#include <stdlib.h>

enum { OLD_OP_BITS = 20, NOT_IN_WRAP = -1, CORE_AI_CPU = 3, CORE_HUB = 4, CORE_MIXED_HUB = 6 };

static void take_topo_row(struct csv_row *row)
{
    const struct pypto *pypto = row->context;
    struct part *part = row->part;
    struct table *own_rows = &((struct pypto_part *)row->part)->own_rows;
    const struct csv_value *values = row->values;
    uint64_t id = values[TOPO_TASK].bits;
    struct table *tables[] = {own_rows,     &part->tasks,     &part->exclusions,
                              &part->edges, &part->instances, &part->flaw_places};
    /* A task has one row, so even the same id again falls back. */
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_mark(tables[i], (uint32_t)values[TOPO_SEQ].number, id);
        tables[i]->last_order++;
    }

    int64_t core = values[TOPO_CORE].number, wrap = values[TOPO_WRAP].number;
    TABLE_ADD(&part->tasks, struct task) = (struct task){.id = id};
    TABLE_ADD(own_rows, struct pypto_task) = (struct pypto_task){
        .id = id,
        .root_hash = csv_given(row, TOPO_HASH) ? strtoull(values[TOPO_HASH].text, NULL, 10) : 0,
        .root_index = (int32_t)values[TOPO_KEY].number,
        .magic = (int32_t)values[TOPO_MAGIC].number,
        .is_hub = core == CORE_HUB || core == CORE_MIXED_HUB,
        .runs_on_ai_cpu = core == CORE_AI_CPU,
        .is_in_wrap = wrap != NOT_IN_WRAP,
    };
    if (wrap != NOT_IN_WRAP)
        TABLE_ADD(&part->exclusions, struct exclusion) = (struct exclusion){id, (uint64_t)wrap, true};
    add_instance(part, id >> OP_BITS, values[TOPO_KEY].number);
    const int64_t *successors = values[TOPO_SUCCESSORS].items;
    for (size_t i = 0; i < arrlenu(successors); i++) {
        uint64_t kind = i < values[TOPO_STATIC_COUNT].bits ? pypto->static_kind : pypto->stitched_kind;
        TABLE_ADD(&part->edges, struct edge) = (struct edge){(int64_t)id, kind, successors[i]};
    }
    if (pypto->has_static_topo)
        check_static_successors(row);
}

static void merge_tasks(void *part, void *context)
{
    struct pypto *pypto = context;
    merge_into_trace(part, context);
    table_merge(&pypto->tasks, &((struct pypto_part *)part)->own_rows);
}

/* Instance 1 of a trace that shifts by 16 has bit 16 set, and one that shifts by 20 never does. */
static bool shifts_by_old_width(const struct table *tasks)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < tasks->row_count; i++)
        bits |= ((const struct task *)tasks->bytes)[i].id;
    return bits >> OLD_OP_BITS && !(bits & ((1 << OLD_OP_BITS) - (1 << OP_BITS)));
}

static bool has_repeated_task(const struct table *tasks)
{
    if (table_launch_count(tasks) <= 1)
        return false;
    const struct task *rows = (const struct task *)tasks->bytes;
    struct keyed *ids = NULL;
    bool repeats = false;
    for (size_t run = 0; run < arrlenu(tasks->runs); run++)
        for (size_t i = 0; i < table_run_length(tasks, run); i++)
            arrput(ids, ((struct keyed){tasks->runs[run].seq, (uint32_t)(tasks->runs[run].first_row + i),
                                        tasks->runs[run].seq}));
    sort_keyed(ids, arrlenu(ids));
    FOR_EACH (id, ids)
        id->key = rows[id->index].id;
    sort_keyed(ids, arrlenu(ids));
    for (size_t i = 1; i < arrlenu(ids); i++)
        repeats |= ids[i].key == ids[i - 1].key && ids[i].extra == ids[i - 1].extra;
    arrfree(ids);
    return repeats;
}

/* Every launch starts with the same task, and rises from there. If not, the rows were sorted after they were written.
 */
static bool launches_are_intact(const struct table *tasks)
{
    const struct task *rows = (const struct task *)tasks->bytes;
    FOR_EACH (run, tasks->runs)
        if (run->falls_back && (run->seq != tasks->runs[0].seq || rows[run->first_row].id != rows[0].id))
            return false;
    return true;
}

void read_pypto_graph(struct pypto *pypto)
{
    /* Only the run's other files need these. A hash is text, since a spreadsheet rounds it. */
    bool has_other_files = pypto->program || pypto->flow_files;
    const struct column columns[] = {
        [TOPO_HASH] = {has_other_files ? COLUMN_TEXT : COLUMN_UNUSED, true},
        [TOPO_MAGIC] = {has_other_files ? COLUMN_INTEGER : COLUMN_UNUSED, true, INT32_MIN, INT32_MAX},
        [TOPO_SEQ] = SEQ_COLUMN,
        [TOPO_TASK] = TASK_COLUMN,
        [TOPO_KEY] = KEY_COLUMN(false),
        [TOPO_CORE] = {COLUMN_INTEGER, .min = INT8_MIN, .max = INT8_MAX},
        [TOPO_WRAP] = {COLUMN_INTEGER, false, NOT_IN_WRAP, INT64_MAX, .fallback = NOT_IN_WRAP, .may_be_absent = true},
        [TOPO_STATIC_COUNT] = {COLUMN_INTEGER, .max = INT64_MAX, .may_be_absent = true},
        [TOPO_SUCCESSORS] = {COLUMN_TAIL, .max = MAX_TASK_ID, .may_be_empty = true},
    };
    struct trace *trace = pypto->loader.trace;
    trace->lists_tasks = true;
    pypto->static_kind = edge_kind_number(&trace->edge_kinds, "static");
    pypto->stitched_kind = edge_kind_number(&trace->edge_kinds, "stitched");
    struct csv_job job = large_file_job(&pypto->loader, &dv_topo_file, columns, take_topo_row);
    job.part_size = sizeof(struct pypto_part);
    job.merge = merge_tasks;
    pypto->topo_file = read_job(&pypto->loader, &job);
    bool is_old_release = !(pypto->topo_file.columns >> TOPO_STATIC_COUNT & 1);
    if (!is_old_release && !(pypto->topo_file.columns >> TOPO_WRAP & 1) && pypto->topo_file.rows)
        fail("%s:%u: column wrapId: the header has no such column, though every release that writes staticSuccCount "
             "does",
             trace_path(trace, &dv_topo_file), pypto->topo_file.header_line);
    if (is_old_release && shifts_by_old_width(&trace->tasks))
        trace->op_bits = OLD_OP_BITS;
    if (has_repeated_task(&trace->tasks)) {
        pypto->loader.by_launch = launches_are_intact(&trace->tasks);
        pypto->launches_are_mixed = !pypto->loader.by_launch;
    }
}

static bool disagrees(const struct table *rows, size_t launches)
{
    return arrlenu(rows->runs) && table_launch_count(rows) != launches;
}

/* Cell rows go by instance, so nothing in them falls back after a launch that ran only one. */
static size_t launches_of_one_instance(const struct trace *trace)
{
    const struct table *table = &trace->tasks;
    const struct task *tasks = (const struct task *)table->bytes;
    size_t count = 0;
    for (size_t i = 1; i < arrlenu(table->runs); i++) {
        const struct table_run *run = &table->runs[i];
        count += run->falls_back && (i == 1 || run[-1].falls_back) &&
                 (tasks[run[-1].first_row].id ^ tasks[run->first_row - 1].id) >> trace->op_bits == 0;
    }
    return count;
}

/* The verdict needs no cell row where there are memory rows, and static_topo.csv to give them their slots. */
static void drop_cell_rows_of_merged_launches(struct pypto *pypto, size_t launches)
{
    struct trace *trace = pypto->loader.trace;
    size_t seen = table_launch_count(&trace->cells);
    bool are_of_one_instance = arrlenu(trace->cells.runs) == 1 && trace->cells.first_order == trace->cells.last_order;
    if (pypto->memory_file.rows && pypto->has_static_topo && seen < launches &&
        (are_of_one_instance || seen + launches_of_one_instance(trace) >= launches))
        table_free(&trace->cells);
}

void settle_pypto_launches(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    size_t launches = table_launch_count(&trace->tasks);
    if (pypto->loader.by_launch)
        drop_cell_rows_of_merged_launches(pypto, launches);
    if (pypto->loader.by_launch &&
        (table_launch_count(&trace->memory) > launches || table_launch_count(&trace->cells) > launches)) {
        pypto->loader.by_launch = false;
        pypto->launches_are_mixed = true;
    }
    if (pypto->launches_are_mixed ||
        (pypto->loader.by_launch && (disagrees(&trace->memory, launches) || disagrees(&trace->cells, launches)))) {
        add_incomplete(
            pypto->loader.trace,
            "the kernel was launched more than once, and the files disagree on where the launches start",
            "only the order of the rows tells launches apart, so keep the files unsorted, or trace one launch");
        trace->writes_are_missing = true;
    }
}
