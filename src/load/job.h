/* Joins the ranks of a job into one trace. */
#ifndef DEPVERIFY_LOAD_JOB_H
#define DEPVERIFY_LOAD_JOB_H

#include "load/source.h"

/* `runs` is an array of those that name the job. */
struct trace *load_job(const char *name, const struct run_paths *runs, const depv_check_options *options);

#endif
