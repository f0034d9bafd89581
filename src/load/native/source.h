/* The recorder as a source of traces, and what can be asked of one of its runs without loading it. */
#ifndef DEPVERIFY_LOAD_NATIVE_SOURCE_H
#define DEPVERIFY_LOAD_NATIVE_SOURCE_H

#include "load/native/info.h"
#include "load/source.h"

/* A trace that names a job is left for load_job() to finish. */
extern const struct source native_source;

void report_if_empty(struct trace *trace);

#endif
