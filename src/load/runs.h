/* Finds run directories. */
#ifndef DEPVERIFY_TRACE_RUNS_H
#define DEPVERIFY_TRACE_RUNS_H

#include <stdbool.h>

struct run_paths {
    const char *run_dir, *dump_dir;
};

/* `path` is a run directory or its dump folder. Fails if it holds no trace. */
struct run_paths locate_run(const char *path);

/* Fails if something else stands in the file's place: a workbook, a pipe or a broken link. */
bool has_file(const char *path);

/* The run at `path`, or else all those below it, in name order: an stb_ds array. Fails if a folder cannot be read. */
const char **find_runs(const char *path);

#endif
