/* Makes one trace of the ranks of a job: one stretch whose lanes are the ranks. */
#ifndef DEPVERIFY_TRACE_JOIN_H
#define DEPVERIFY_TRACE_JOIN_H

#include "trace/trace.h"

/* Starts out zeroed but for the job, an empty trace with its name and its `ranks`, all NULL. */
struct joining {
    struct trace *job;
    uint32_t space_count;
};

/* Takes the rows of a rank's trace, which stays as that rank's. Ranks come in their order. */
void join_rank(struct joining *joining, uint32_t rank, struct trace *trace);
/* Fails if ranges that are shared under one key differ in size. */
void finish_join(struct joining *joining);

#endif
