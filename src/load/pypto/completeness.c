/* What a run of PyPTO's may have left out. Only its graph is flushed, at the end of each batch. */
#include "load/pypto/pypto.h"

/* No rule needs this file, but a tear in it shows that the process did not end well. */
static void look_for_torn_workspace_file(struct pypto *pypto)
{
    static const struct column columns[] = {[WORKSPACE_END] = {COLUMN_TEXT}};
    read_large_file(&pypto->loader, &dv_workspace_file, columns, ignore_row);
}

static bool has_task_past(const struct table *accesses, size_t batch, int64_t task)
{
    FOR_EACH_ROW (const struct access, access, accesses, batch)
        if ((int64_t)access->task > task)
            return true;
    return false;
}

/* The highest id, or NO_TASK. */
static int64_t last_task_off_its_compiled_graph(const struct trace *trace, size_t batch)
{
    int64_t task = NO_TASK;
    FOR_EACH (flaw, trace->flaws)
        if (flaw->kind->rule == DEPV_RULE_STATIC_INTEGRITY && flaw->batch == batch)
            task = GREATER(task, flaw->second);
    return task;
}

/* Tasks are written in the order of their ids, so a cut takes the highest ones, which other files may still name. A
 * last row without a line break is whole if a spreadsheet saved it, and otherwise shows the cut by being wrong. */
static bool graph_is_cut(const struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    if (pypto->topo_file.torn || !arrlenu(trace->batches))
        return pypto->topo_file.torn;
    bool unterminated = pypto->topo_file.unterminated;
    size_t last = arrlenu(trace->batches) - 1;
    const struct task *tasks = table_rows(&trace->tasks, last);
    int64_t last_task = (int64_t)tasks[table_count(&trace->tasks, last) - 1].id;
    if (pypto->rows_without_task && (unterminated || has_task_past(&trace->memory, last, last_task) ||
                                     has_task_past(&trace->cells, last, last_task)))
        return true;

    int64_t wrong_task = last_task_off_its_compiled_graph(trace, last);
    bool static_edges_are_true = pypto->has_static_topo && wrong_task == NO_TASK;
    bool memory_lists_all_tasks = pypto->memory_file.exists && !pypto->tasks_without_rows;
    FOR_EACH_ROW (const struct edge, edge, &trace->edges, last) {
        if (edge->to > last_task && edge->kind == pypto->static_kind && static_edges_are_true)
            return true;
        if (unterminated && (edge->from == last_task || !memory_lists_all_tasks) &&
            !table_find(&trace->tasks, last, (uint64_t)edge->to))
            return true;
    }
    return unterminated && wrong_task == last_task;
}

static bool has_no_rows(struct csv_outcome file)
{
    return file.exists && !file.empty && !file.torn && !file.rows;
}

/* These cuts leave no torn row, but would switch unwritten_read off. */
static void look_for_cut_slot_files(struct pypto *pypto)
{
    bool lacks_role = false, needs_cell_rows = false;
    for (const struct slot *slot = pypto->loader.trace->slots; slot; slot = slot->hh.next) {
        lacks_role |= slot->has_grid && slot->role == NO_ROLE;
        needs_cell_rows |= slot->starts_unwritten;
    }
    struct csv_outcome slots = pypto->slot_files.slots, grids = pypto->slot_files.grids;
    if (lacks_role && slots.unterminated && slots.exists && !slots.empty && !slots.torn)
        arrput(pypto->loader.torn_files, dv_slot_file.name);
    if (has_no_rows(grids) && grids.unterminated && !(grids.columns >> GRID_OUTCASTS & 1))
        arrput(pypto->loader.torn_files, dv_grid_file.name);
    if (needs_cell_rows && has_no_rows(pypto->cell_file))
        arrput(pypto->loader.torn_files, dv_cell_file.name);
}

static void report_missing_rows(struct pypto *pypto, const char *headline)
{
    add_incomplete(pypto->loader.trace, headline,
                   "the process was killed, or left without flushing its files; let it exit normally");
    pypto->loader.trace->writes_are_missing = true;
}

void judge_pypto_completeness(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    trace->may_hide_parallel_batches = true;
    read_pypto_overview(pypto);
    look_for_cut_slot_files(pypto);
    if (pypto->static_topo_is_cut || has_no_rows(pypto->static_file))
        arrput(pypto->loader.torn_files, dv_static_file.name);
    look_for_torn_workspace_file(pypto);
    if (pypto->launches_are_mixed)
        doubt_all_batches(trace, DOUBT_MIXED_LAUNCHES);
    if (graph_is_cut(pypto) && arrlenu(trace->batches)) {
        arrlast(trace->batches).doubt = DOUBT_NOT_CLOSED;
        if (!pypto->topo_file.torn)
            arrput(pypto->loader.torn_files, dv_topo_file.name);
    }

    FOR_EACH (name, pypto->loader.torn_files)
        report_missing_rows(pypto, mem_printf("%s is empty or was cut short", *name));
    if (pypto->tasks_without_rows)
        report_missing_rows(pypto, mem_printf("%s has no row for %zu of the tasks in %s", dv_memory_file.name,
                                              pypto->tasks_without_rows, dv_topo_file.name));
    if (pypto->rows_without_task)
        report_missing_rows(pypto, mem_printf("%s lacks the tasks of %zu accesses, which were skipped",
                                              dv_topo_file.name, pypto->rows_without_task));
    if (!trace->access_rows && !arrlenu(pypto->loader.torn_files))
        add_incomplete(pypto->loader.trace,
                       mem_printf("the trace has no accesses, only the graph in %s", dv_topo_file.name),
                       "verify mode (runtime_debug_mode=3) must be on for the process's first kernel");
}
