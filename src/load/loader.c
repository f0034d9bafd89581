#include "load/loader.h"

#include "load/files.h"

struct csv_job small_file_job(struct loader *loader, const struct file_format *format, const struct column *columns,
                              row_taker *take_row)
{
    return (struct csv_job){.path = trace_path(loader->trace, format),
                            .format = format,
                            .columns = columns,
                            .may_be_torn = loader->may_be_torn,
                            .has_full_rows = loader->has_full_rows,
                            .skips_bad_rows = loader->skips_bad_rows,
                            .take_row = take_row,
                            .context = loader};
}

void merge_into_trace(void *part, void *context)
{
    struct loader *loader = context;
    merge_part(loader->trace, part, &arrlast(loader->flaw_places));
}

static void release_part(void *part)
{
    free_part(part);
}

struct csv_job large_file_job(struct loader *loader, const struct file_format *format, const struct column *columns,
                              row_taker *take_row)
{
    struct csv_job job = small_file_job(loader, format, columns, take_row);
    job.merge = merge_into_trace;
    job.release = release_part;
    job.part_size = sizeof(struct part);
    job.jobs = loader->trace->jobs;
    if (!arrlenu(loader->flaw_places) || arrlast(loader->flaw_places).runs)
        arrput(loader->flaw_places, (struct table){0});
    return job;
}

struct csv_outcome read_job(struct loader *loader, const struct csv_job *job)
{
    struct csv_outcome outcome = has_file(job->path) ? csv_read(job) : (struct csv_outcome){0};
    if (outcome.torn || outcome.empty)
        arrput(loader->torn_files, job->format->name);
    mem_free((char *)job->path);
    return outcome;
}

struct csv_outcome read_small_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, row_taker *take_row)
{
    struct csv_job job = small_file_job(loader, format, columns, take_row);
    return read_job(loader, &job);
}

struct csv_outcome read_large_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, row_taker *take_row)
{
    struct csv_job job = large_file_job(loader, format, columns, take_row);
    return read_job(loader, &job);
}

void ignore_row(struct csv_row *row)
{
    (void)row;
}
