/* A source of traces is a folder here, and a row of the table in sources.c. */
#ifndef DEPVERIFY_LOAD_SOURCE_H
#define DEPVERIFY_LOAD_SOURCE_H

#include "trace/trace.h"

struct run_paths {
    const char *run_dir, *dump_dir;
};

struct source {
    /* The first source that claims a run loads it. The last is not asked. */
    bool (*claims)(struct run_paths run);
    /* Fills an empty trace that has its two paths. Fails on unusable input. */
    void (*load)(struct trace *trace, const depv_check_options *options);
    /* Adds the paths of what it reads besides the files of dv_trace_files. May be NULL. */
    void (*add_other_files)(struct run_paths run, const char ***paths);
};

#endif
