/* The public task and access, as the format has them. */
#ifndef DEPVERIFY_RECORD_TASK_H
#define DEPVERIFY_RECORD_TASK_H

#include "depverify/depverify.h"
#include "format/format.h"

static inline bool dv_is_valid_task(depv_task task)
{
    return task.op_idx >> OP_BITS == 0;
}

static inline bool dv_is_valid_access(depv_task task, depv_access access)
{
    return dv_is_valid_task(task) && (unsigned)access <= DEPV_ATOMIC;
}

static inline int64_t dv_task_id(depv_task task)
{
    return (int64_t)task.func_idx << OP_BITS | task.op_idx;
}

_Static_assert((int)DEPV_READ == ACCESS_READ && (int)DEPV_WRITE == ACCESS_WRITE && (int)DEPV_ATOMIC == ACCESS_ATOMIC,
               "a depv_access indexes the format's words");

#endif
