/* A run directory and the files of its trace. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_RUN_H
#define DEPVERIFY_RECORD_RUN_H

#include "record/hash.h"
#include "record/info.h"
#include "record/order.h"
#include "record/row.h"

/* It outlives depv_close(), so that its trace can be continued. */
struct run {
    struct run_file *files;
    bool is_recording; /* trace_info.csv is there and says that the trace is open */
    bool needs_seal;
    int first_error;
    uint64_t number; /* from 1 up, never used twice */
    uint64_t dropped_rows;
    uint64_t names_version; /* of the names that it has, see record/carry.h */
    struct order order;
    struct info info;
    char *path;
    char *dump_folder;
    struct run *next_disowned;
    UT_hash_handle hh;
};

/*
 * The run for a directory: the one that this process has there, or a new one. Nothing is created on disk.
 * Returns 0 or an errno value: EEXIST if the directory holds another trace.
 */
int dv_run_find(const char *directory, const struct run *current, struct run **run);

/* Takes a finished row. */
void dv_run_append(struct run *run, const struct file_format *format, const char *row, size_t size);

/* `what` says what was lost, for the one message on stderr. */
void dv_run_drop(struct run *run, uint64_t rows, int error, const char *what);

/* Marks the trace as closed. A later row opens it again. */
void dv_run_seal(struct run *run);

/* Gives back mappings and descriptors. */
void dv_run_release(struct run *run);

/* For the child of a fork, to which every trace so far is another process's. */
void dv_run_disown_all(void);

/* Whether the checker reads a file of this name. */
bool dv_is_trace_file(const char *name);

#endif
