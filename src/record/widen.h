/* The memory file has PyPTO's columns alone, so that its scripts can read it, until the trace needs the others. */
#ifndef DEPVERIFY_RECORD_WIDEN_H
#define DEPVERIFY_RECORD_WIDEN_H

#include "record/run.h"

void dv_widen_memory_file(struct run *run) __attribute__((cold));

/* For a row that cannot be understood without those columns. If they cannot be added, it is marked as failed. */
static inline void dv_need_wide_memory_file(struct run *run, struct row *row)
{
    if (!run->is_wide && !run->widening_error)
        dv_widen_memory_file(run);
    row->error = row->error ?: run->widening_error;
}

#endif
