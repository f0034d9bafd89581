/* Loads a run: which files are read, and in what order. */
#include "base/parallel.h"
#include "load/loader.h"
#include "load/runs.h"

#include <unistd.h>

const char *trace_path(const struct trace *trace, const struct file_format *format)
{
    return mem_printf("%s/%s", format == &dv_topo_file ? trace->run_dir : trace->dump_dir, format->name);
}

static struct csv_job job_for(struct loader *loader, const struct file_format *format, const struct column *columns,
                              void (*take_row)(struct csv_row *row))
{
    return (struct csv_job){.path = trace_path(loader->trace, format),
                            .format = format,
                            .columns = columns,
                            .may_be_torn = loader->may_be_torn,
                            .take_row = take_row,
                            .context = loader};
}

static struct csv_outcome read_job(struct loader *loader, const struct csv_job *job)
{
    struct csv_outcome outcome = has_file(job->path) ? csv_read(job) : (struct csv_outcome){0};
    if (outcome.torn || outcome.empty)
        arrput(loader->torn_files, job->format->name);
    return outcome;
}

struct csv_outcome read_small_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, void (*take_row)(struct csv_row *row))
{
    struct csv_job job = job_for(loader, format, columns, take_row);
    return read_job(loader, &job);
}

static void merge_part(void *filled, void *context)
{
    struct part *part = filled;
    struct loader *loader = context;
    if (loader->access_table)
        merge_accesses(loader, part);
    merge_edges(loader->trace, part);
    table_merge(&loader->trace->tasks, &part->tasks);
    table_merge(&loader->trace->launches, &part->launches);
    table_merge(&loader->trace->instances, &part->instances);
    table_merge(&arrlast(loader->remarks), &part->remarks);
    merge_bad_stitches(loader, part);
}

struct csv_outcome read_large_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, void (*take_row)(struct csv_row *row))
{
    struct csv_job job = job_for(loader, format, columns, take_row);
    job.merge = merge_part;
    job.part_size = sizeof(struct part);
    job.jobs = loader->trace->jobs;
    arrput(loader->remarks, (struct table){0});
    return read_job(loader, &job);
}

void add_remark(const struct csv_row *row, const struct file_format *file, struct remark remark)
{
    struct part *part = row->part;
    remark.file = file;
    remark.line = row->line;
    TABLE_ADD(&part->remarks, struct remark) = remark;
}

void add_incomplete(struct loader *loader, const char *headline, const char *advice)
{
    arrput(loader->trace->remarks, remark_of(DEPV_RULE_INCOMPLETE_TRACE, NO_BATCH, headline, advice));
}

static void list_batches(struct loader *loader)
{
    struct trace *trace = loader->trace;
    const struct table *own_tables[] = {&trace->cells, &trace->memory, &trace->edges, &trace->launches};
    table_list_batches(&trace->tasks, loader->by_launch, &trace->batch_keys);
    for (size_t i = 0; i < COUNT_OF(own_tables) && !trace->lists_tasks; i++)
        table_list_batches(own_tables[i], false, &trace->batch_keys);
    if (!arrlenu(trace->batch_keys.keys) && arrlenu(trace->shared_edges))
        key_index_add(&trace->batch_keys, batch_key(0, 0));
    key_index_seal(&trace->batch_keys);
    FOR_EACH (key, trace->batch_keys.keys)
        arrput(trace->batches, ((struct batch){.launch = (uint32_t)(*key >> 32), .seq = (uint32_t)*key}));
    trace->launch_count = arrlenu(trace->batches) ? arrlast(trace->batches).launch + 1 : 0;
}

static void place_remarks(struct loader *loader, struct table *remarks)
{
    struct trace *trace = loader->trace;
    table_group(remarks, loader->by_launch, &trace->batch_keys);
    for (size_t batch = 0; remarks->row_count && batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (struct remark, remark, remarks, batch) {
            remark->batch = (uint32_t)batch;
            arrput(trace->remarks, *remark);
        }
    table_free(remarks);
}

static void group_by_batch(struct loader *loader)
{
    struct trace *trace = loader->trace;
    list_batches(loader);
    loader->rows_without_task += table_group(&trace->cells, loader->by_launch, &trace->batch_keys);
    loader->rows_without_task += table_group(&trace->memory, loader->by_launch, &trace->batch_keys);
    table_group(&trace->edges, loader->by_launch, &trace->batch_keys);
    table_group(&trace->tasks, loader->by_launch, &trace->batch_keys);
    table_sort(&trace->tasks, arrlenu(trace->batches));
    FOR_EACH (remarks, loader->remarks)
        place_remarks(loader, remarks);
}

static void load_pypto(struct loader *loader)
{
    loader->may_be_torn = TORN_LAST_ROW;
    read_slots(loader);
    read_pypto_functions(loader);
    read_pypto_graph(loader);
    read_pypto_stitches(loader);
    read_accesses(loader);
    settle_pypto_launches(loader);
    group_by_batch(loader);
    interpret_pypto_accesses(loader);
    judge_pypto_completeness(loader);
}

static void load_recorded(struct loader *loader)
{
    const char *static_path = trace_path(loader->trace, &dv_static_file);
    if (access(static_path, F_OK) == 0)
        fail("%s:1: this is a trace of PyPTO's, but its graph, %s, is missing; the kernel was compiled and never run, "
             "or that file was not copied",
             static_path, trace_path(loader->trace, &dv_topo_file));
    read_info(loader);
    read_slots(loader);
    /* The edges come last so that, if the program still runs, they reach at least as far as the accesses. */
    read_accesses(loader);
    read_launches(loader, false);
    read_edges(loader);
    look_for_cut_files(loader);
    group_by_batch(loader);
    tidy_shared_edges(loader->trace);
    find_duplicate_launches(loader->trace);
    judge_completeness(loader);
}

struct trace *trace_load(const char *path, unsigned jobs)
{
    struct run_paths paths = locate_run(path);
    struct trace *trace = NEW_ZEROED(struct trace, 1);
    *trace = (struct trace){.run_dir = paths.run_dir,
                            .dump_dir = paths.dump_dir,
                            .jobs = job_count(jobs),
                            .op_bits = OP_BITS,
                            .batch_keys.low_bits = 32};
    for (const char *const *word = dv_edge_words; *word; word++)
        arrput(trace->edge_kinds, *word);

    struct loader *loader = trace->loader = NEW_ZEROED(struct loader, 1);
    loader->trace = trace;
    loader->is_pypto = access(trace_path(trace, &dv_topo_file), F_OK) == 0;
    if (loader->is_pypto)
        load_pypto(loader);
    else
        load_recorded(loader);
    if (loader->has_unsized_elements)
        size_dynamic_elements(trace);
    return trace;
}
