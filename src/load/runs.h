/* Finds run directories. */
#ifndef DEPVERIFY_LOAD_RUNS_H
#define DEPVERIFY_LOAD_RUNS_H

#include "load/source.h"

/* `path` is a run directory or its dump folder. Fails if it holds no trace. */
struct run_paths locate_run(const char *path);

struct found_run {
    struct run_paths paths;
    const char *problem; /* NULL, or why what is at `run_dir` cannot be read */
};

/* The runs at and below the paths, however nested: an array, in name order within each path. A run that is found twice
 * keeps its first spelling. A path without any run is listed with that problem. */
struct found_run *search_runs(const char *const *paths, size_t count);

#endif
