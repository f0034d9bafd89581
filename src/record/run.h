/* A run directory and the files of its trace. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_RUN_H
#define DEPVERIFY_RECORD_RUN_H

#include "record/hash.h"
#include "record/info.h"
#include "record/order.h"
#include "record/row.h"

struct run_file {
    const struct file_format *format;
    struct run_file *next;
    uint64_t rows;
    struct log log;
    const struct trace_file *kind; /* NULL for a runtime's own table */
    uint64_t sealed_rows;
    bool is_lost;
};

struct job {
    char *name; /* NULL until it has joined one */
    uint32_t rank;
    uint32_t size;
};

/* It outlives depv_close(), so that its trace can be continued. */
struct run {
    struct run_file *files;
    bool is_recording; /* trace_info.csv is there, is up to date and says that the trace is open */
    bool needs_seal;
    bool is_format_2;
    bool is_wide; /* see record/widen.h */
    int widening_error;
    int first_error;
    uint64_t number;        /* from 1 up, never used twice */
    uint64_t carry_version; /* of the names that it has, see record/carry.h */
    uint64_t last_allocation;
    uint64_t last_ordinal;
    uint64_t doubt_count;
    uint64_t dropped_rows;
    char *first_drop;
    struct job job;
    struct order order;
    struct info info;
    char *chosen_path;
    char *path; /* the same, or one within it if another process took that first */
    char *dump_folder;
    size_t resting_handles;  /* those of `order`, while another run is current */
    struct run *prev, *next; /* among the runs that have such handles */
    struct run *next_disowned;
    UT_hash_handle hh;
};

/* The texts outlive the call. */
struct loss {
    int error;
    const char *what;
    const char *cause; /* NULL for the words of `error` */
};

/*
 * The run for a directory: the one that this process has there, or a new one. Nothing is created on disk.
 * Returns 0 or an errno value: EEXIST if the directory holds another trace.
 */
int dv_run_find(const char *directory, const struct run *current, struct run **run);

/* Makes it ready for rows after dv_run_find(). */
void dv_run_resume(struct run *run);

/* Counts rows as dropped, and says why on stderr. */
void dv_run_drop(struct run *run, uint64_t rows, struct loss loss) __attribute__((cold));

/* True the first time that the run meets this trouble, and for a few kinds of trouble at most. */
bool dv_run_is_news(const struct run *run, struct loss loss);

int dv_log_create_with_header(struct log *log, const char *folder, const char *name, const struct file_format *format);

/* The file for a row, with trace_info.csv brought up to date. NULL if the row has been counted as dropped. */
struct run_file *dv_run_prepare(struct run *run, const struct row *row) __attribute__((cold));

/* Appends a finished row and frees it. */
static inline void dv_run_append_finished(struct run *run, struct row *row)
{
    struct run_file *file = run->files;
    while (file && file->format != row->file)
        file = file->next;
    if (__builtin_expect(!file || !run->is_recording || row->error, 0))
        file = dv_run_prepare(run, row);
    int error = file ? dv_log_append(&file->log, row->start, dv_row_size(row)) : 0;
    if (error)
        dv_run_drop(run, 1, (struct loss){error, row->file->name});
    else if (file)
        file->rows++;
    dv_row_free(row);
}

static inline void dv_run_append(struct run *run, struct row *row)
{
    dv_row_finish(row);
    dv_run_append_finished(run, row);
}

/* Call it before a row that a reader of format 1 would misread. Files that are new in format 2 see to it themselves. */
static inline void dv_run_use_format_2(struct run *run)
{
    run->is_recording &= run->is_format_2;
    run->is_format_2 = true;
}

/* Writes trace_info.csv again, if it is there. */
void dv_run_restate(struct run *run);

/* Marks the trace as closed. A later row opens it again. */
void dv_run_seal(struct run *run);

/* Gives back mappings and descriptors. */
void dv_run_release(struct run *run);

/* For the child of a fork, to which every trace so far is another process's. */
void dv_run_disown_all(void);

#endif
