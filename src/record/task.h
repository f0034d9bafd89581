/* The public task and access, as the format has them. */
#ifndef DEPVERIFY_RECORD_TASK_H
#define DEPVERIFY_RECORD_TASK_H

#include "depverify/depverify.h"
#include "format/format.h"

/* A fault is a clause that says what is wrong with a call's arguments, or NULL. */
#define UNLESS(is_valid, fault) (__builtin_expect(!!(is_valid), 1) ? NULL : (fault))

/* The first of up to four. Those after it are not evaluated. */
#define FIRST_FAULT(...) FIRST_OF_FOUR(__VA_ARGS__, NULL, NULL, NULL, NULL)
#define FIRST_OF_FOUR(a, b, c, d, ...) \
    ((const char *)(a) ?: (const char *)(b) ?: (const char *)(c) ?: (const char *)(d))

static inline const char *dv_task_fault(depv_task task)
{
    return UNLESS(task.op_idx >> OP_BITS == 0, task.op_idx == depv_invalid_task(0).op_idx
                                                   ? "op_idx is past 65535, as in a task made while verify mode was off"
                                                   : "op_idx is past 65535");
}

static inline const char *dv_access_fault(depv_task task, depv_access access)
{
    return dv_task_fault(task) ?: UNLESS((unsigned)access <= DEPV_ATOMIC_SOME, "the access is not a depv_access");
}

static inline const char *dv_slot_fault(int32_t slot)
{
    return UNLESS(slot >= 0, "the slot is negative");
}

static inline const char *dv_range_fault(uint64_t begin, uint64_t end)
{
    return UNLESS(begin <= end, "the range ends before it begins");
}

static inline int64_t dv_task_id(depv_task task)
{
    return (int64_t)task.func_idx << OP_BITS | task.op_idx;
}

static inline bool dv_is_some(depv_access access)
{
    return access >= DEPV_READ_SOME;
}

static inline char dv_access_letter(depv_access access)
{
    return dv_access_words[dv_is_some(access) ? access - DEPV_READ_SOME : access][0];
}

_Static_assert((int)DEPV_READ == ACCESS_READ && (int)DEPV_WRITE == ACCESS_WRITE && (int)DEPV_ATOMIC == ACCESS_ATOMIC,
               "a depv_access indexes the format's words");

#endif
