/* What a run of PyPTO's may have left out. Only its graph is flushed, at the end of each batch. */
#include "load/pypto/pypto.h"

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

static void report_lost_rows(struct pypto *pypto, const struct file_format *format, struct csv_outcome file)
{
    pypto->loader.trace->writes_are_missing |= format == &dv_grid_file;
    if (!file.empty && !file.torn)
        add_incomplete(pypto->loader.trace,
                       mem_printf(file.exists ? "%s has lost rows" : "%s is missing", format->name),
                       "some of the run's tensors cannot be checked without it; check the run directory as PyPTO "
                       "wrote it");
}

/* These losses leave no torn row, but would switch checks off. A release that writes the workspace file writes all the
 * others too. */
static void look_for_lost_rows(struct pypto *pypto)
{
    bool has_all_files = pypto->workspace_file.exists;
    bool lacks_role = false, needs_policies = false, needs_cell_rows = false;
    for (const struct slot *slot = pypto->loader.trace->slots; slot; slot = slot->next) {
        lacks_role |= slot->role == NO_ROLE && (has_all_files || slot->has_grid);
        needs_policies |= slot->role == ROLE_INTERNAL;
        needs_cell_rows |= slot->starts_unwritten && !(pypto->has_static_topo && pypto->memory_file.exists);
    }
    struct csv_outcome grids = pypto->slot_files.grids;
    bool header_is_cut = has_no_rows(grids) && grids.unterminated && !(grids.columns >> GRID_OUTCASTS & 1);
    if (lacks_role)
        report_lost_rows(pypto, &dv_slot_file, pypto->slot_files.slots);
    if (header_is_cut || (needs_policies && has_all_files && !grids.exists))
        report_lost_rows(pypto, &dv_grid_file, grids);
    if (needs_cell_rows && !pypto->cell_file.rows)
        report_lost_rows(pypto, &dv_cell_file, pypto->cell_file);
    if (has_all_files && !pypto->static_file.exists)
        report_lost_rows(pypto, &dv_static_file, pypto->static_file);
    if (has_all_files && !pypto->memory_file.exists)
        report_lost_rows(pypto, &dv_memory_file, pypto->memory_file);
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
    look_for_lost_rows(pypto);
    if (pypto->static_topo_is_cut || has_no_rows(pypto->static_file))
        arrput(pypto->loader.torn_files, dv_static_file.name);
    if (pypto->launches_are_mixed)
        doubt_all_batches(trace, add_source_doubt(trace, "rows of several launches are mixed",
                                                  "check the files as they were written"));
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
    if (pypto->stops_early && !trace->writes_are_missing)
        add_incomplete(trace, mem_printf("%s stops before the kernel's loops end", dv_topo_file.name),
                       "the launch failed or was killed, or the files lost their last rows; let it run to its end");
    if (!trace->access_rows && !arrlenu(pypto->loader.torn_files))
        add_incomplete(pypto->loader.trace,
                       mem_printf("the trace has no accesses, only the graph in %s", dv_topo_file.name),
                       "verify mode (runtime_debug_mode=3) must be on for the process's first kernel");
}
