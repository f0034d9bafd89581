/* The way in: lists what is to be checked under some paths, and loads each as one trace. */
#ifndef DEPVERIFY_LOAD_LOAD_H
#define DEPVERIFY_LOAD_LOAD_H

#include "load/source.h"

/* A run by itself, or all the runs that name one job. */
struct subject {
    const char *name;       /* the run directory, or "job NAME" */
    const char *job;        /* NULL for a run by itself */
    struct run_paths *runs; /* an array; a job's are in the order in which they were found */
    const char *problem;    /* NULL, or what loading it will fail with: a path without a trace, say */
};

/* An array. What is wrong with one subject does not fail the call, and a run that is found twice counts once. */
struct subject *find_subjects(const char *const *paths, size_t count);
/* The one subject at or under `path`. Fails if there are several, unless the first is a run at `path` itself; `others`
 * then gets the number of the rest. */
struct subject only_subject(const char *path, size_t *others);
/* The same, but several paths must hold the ranks of one job and nothing else. */
struct subject only_subject_of(const char *const *paths, size_t count, size_t *others);

/* Fails on unusable input. */
struct trace *load_subject(const struct subject *subject, const depv_check_options *options);

/* The path of each file that loading might read, whether or not it exists: an array. */
const char **subject_files(const struct subject *subject);

#endif
