/* Rows of the operator tables that are written seldom, with their fields in any order. */
#ifndef DEPVERIFY_OPS_FIELDS_H
#define DEPVERIFY_OPS_FIELDS_H

#include "depverify/depverify.h"
#include "format/op_format.h"

enum { MAX_ROW_FIELDS = 32 };
_Static_assert((int)OP_HOST_THREAD < MAX_ROW_FIELDS, "the widest row fits");

/* Fields are set by their column enum, and start out empty. */
struct op_row {
    depv_field fields[MAX_ROW_FIELDS];
};

static inline depv_field text_field(const char *text)
{
    return (depv_field){.kind = text && *text ? DEPV_FIELD_TEXT : DEPV_FIELD_EMPTY, .text = text};
}

static inline depv_field uint_field(uint64_t value)
{
    return (depv_field){.kind = DEPV_FIELD_UINT, .uint_value = value};
}

static inline depv_field int_field(int64_t value)
{
    return (depv_field){.kind = DEPV_FIELD_INT, .int_value = value};
}

static inline depv_field address_field(uint64_t address)
{
    return (depv_field){.kind = address ? DEPV_FIELD_HEX : DEPV_FIELD_EMPTY, .uint_value = address};
}

/* A row of a table that starts with seqNo and taskId. */
static inline struct op_row task_row(depv_task task)
{
    return (struct op_row){{uint_field(task.batch), uint_field((uint64_t)task.func_idx << OP_BITS | task.op_idx)}};
}

static inline void write_op_row(const struct file_format *file, const struct op_row *row)
{
    depv_record_row(&(depv_table){file->name, file->columns, file->column_count}, row->fields);
}

#endif
