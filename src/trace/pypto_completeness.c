/* What a run of PyPTO's may have left out. Only its graph is flushed, at the end of each batch. */
#include "trace/loader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void ignore_row(struct csv_row *row)
{
    (void)row;
}

/* No rule needs this file, but a tear in it shows that the process did not end well. */
static void look_for_torn_workspace_file(struct loader *loader)
{
    static const struct column columns[] = {[WORKSPACE_END] = {COLUMN_TEXT}};
    read_large_file(loader, &dv_workspace_file, columns, ignore_row);
}

static void read_parallelism(struct trace *trace)
{
    const char *path = mem_printf("%s/" OVERVIEW_FILE, trace->dump_dir);
    FILE *file = fopen(path, "re");
    if (!file && errno != ENOENT && errno != ENOTDIR)
        fail("%s: %s", path, strerror(errno));
    if (!file)
        return;
    static const char key[] = "parallelism";
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *start = line + strspn(line, " \t\xEF\xBB\xBF");
        if (strncasecmp(start, key, strlen(key)) != 0)
            continue;
        const char *sign = start + strlen(key) + strspn(start + strlen(key), " \t");
        int64_t value = *sign == '=' ? strtoll(sign + 1, NULL, 10) : 0;
        trace->parallelism = GREATER(trace->parallelism, value);
    }
    fclose(file);
}

/* A last row without a line break is whole if a spreadsheet saved it, and shows a cut by pointing nowhere. */
static bool graph_is_cut(const struct loader *loader)
{
    const struct trace *trace = loader->trace;
    if (loader->topo_file.torn || !loader->topo_file.unterminated || !arrlenu(trace->batches))
        return loader->topo_file.torn;
    size_t last = arrlenu(trace->batches) - 1;
    FOR_EACH_ROW (const struct edge, edge, &trace->edges, last)
        if (!table_find(&trace->tasks, last, (uint64_t)edge->to))
            return true;
    return loader->rows_without_task > 0;
}

static void report_missing_rows(struct loader *loader, const char *headline)
{
    add_incomplete(loader, headline,
                   "the process was killed, or left without flushing its files; let it exit normally");
    loader->trace->writes_are_missing = true;
}

void judge_pypto_completeness(struct loader *loader)
{
    struct trace *trace = loader->trace;
    trace->may_hide_parallel_batches = true;
    read_parallelism(trace);
    look_for_torn_workspace_file(loader);
    if (loader->launches_are_mixed)
        doubt_all_batches(trace, DOUBT_MIXED_LAUNCHES);
    if (graph_is_cut(loader) && arrlenu(trace->batches)) {
        arrlast(trace->batches).doubt = DOUBT_NOT_CLOSED;
        if (!loader->topo_file.torn)
            arrput(loader->torn_files, dv_topo_file.name);
    }

    FOR_EACH (name, loader->torn_files)
        report_missing_rows(loader, mem_printf("%s is empty or ends within a row", *name));
    if (loader->tasks_without_rows)
        report_missing_rows(loader, mem_printf("%s has no row for %zu of the tasks in %s", dv_memory_file.name,
                                               loader->tasks_without_rows, dv_topo_file.name));
    if (loader->rows_without_task)
        report_missing_rows(loader, mem_printf("%s lacks the tasks of %zu accesses, which were skipped",
                                               dv_topo_file.name, loader->rows_without_task));
    if (!trace->access_rows && !arrlenu(loader->torn_files))
        add_incomplete(loader, mem_printf("the trace has no accesses, only the graph in %s", dv_topo_file.name),
                       "verify mode (runtime_debug_mode=3) must be on for the process's first kernel");
}
