/* What the sources share to read the files of one run. */
#ifndef DEPVERIFY_LOAD_LOADER_H
#define DEPVERIFY_LOAD_LOADER_H

#include "load/columns.h"
#include "trace/build.h"

/* A source's own state starts with this. It is the context of the rows, and stays as trace.loader. */
struct loader {
    struct trace *trace;
    enum torn_policy may_be_torn;
    bool has_full_rows, skips_bad_rows;
    bool by_launch;            /* rows that fall back start another launch of the kernel */
    struct table *flaw_places; /* one for each file, for group_by_batch() */
    const char **torn_files;   /* the names of those that were empty or cut within a row */
};

typedef void row_taker(struct csv_row *row);

/* Reads a file in order. */
struct csv_outcome read_small_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, row_taker *take_row);
/* Reads it in blocks, side by side, each into a struct part. */
struct csv_outcome read_large_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, row_taker *take_row);

/* The same in steps, for a caller that changes the job, as one does whose parts hold more than a struct part. */
struct csv_job small_file_job(struct loader *loader, const struct file_format *format, const struct column *columns,
                              row_taker *take_row);
struct csv_job large_file_job(struct loader *loader, const struct file_format *format, const struct column *columns,
                              row_taker *take_row);
struct csv_outcome read_job(struct loader *loader, const struct csv_job *job);
void merge_into_trace(void *part, void *context);

void ignore_row(struct csv_row *row);

#endif
