/* The rows of the operator tables, on their way to the recorder's writer. */
#ifndef DEPVERIFY_OPS_ROWS_H
#define DEPVERIFY_OPS_ROWS_H

#include "ops/describe/arguments.h"

enum { MAX_ROW_FIELDS = 32, LABEL_BYTES = 48 };

/* Fields are set by their column enum, and start out empty. */
struct op_row {
    depv_field fields[MAX_ROW_FIELDS];
    char formats[2][LABEL_BYTES];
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

/* A type or format is written by name, or as its number if it has none. */
depv_field dv_type_field(uint32_t type);
depv_field dv_format_field(uint32_t word, char text[LABEL_BYTES]);

/* A row of a table that starts with seqNo and taskId. */
void dv_task_row(struct op_row *row, depv_task task);

/* The row points into what it was made from. */
void dv_op_row(struct op_row *row, const depv_op *op);
void dv_tensor_row(struct op_row *row, depv_task task, const struct argument *argument);

void dv_write_op_row(const struct file_format *file, const struct op_row *row);

#endif
