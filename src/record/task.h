/* How a task and its access appear in a row. */
#ifndef DEPVERIFY_RECORD_TASK_H
#define DEPVERIFY_RECORD_TASK_H

#include "depverify/depverify.h"
#include "record/row.h"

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

/* The columns funcIdx, opIdx and taskId. */
static inline void dv_row_task(struct row *row, depv_task task)
{
    dv_row_uint(row, task.func_idx);
    dv_row_uint(row, task.op_idx);
    dv_row_uint(row, (uint64_t)dv_task_id(task));
}

_Static_assert((int)DEPV_READ == ACCESS_READ && (int)DEPV_WRITE == ACCESS_WRITE && (int)DEPV_ATOMIC == ACCESS_ATOMIC,
               "a depv_access indexes the format's words");

#endif
