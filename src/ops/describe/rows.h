/* The two rows that every launch writes, built field by field in the order of their columns. */
#ifndef DEPVERIFY_OPS_ROWS_H
#define DEPVERIFY_OPS_ROWS_H

#include "ops/describe/arguments.h"

void dv_write_operator(const depv_op *op);
void dv_write_tensor(depv_task task, const struct argument *argument);

/* Counts a tensor as lost, so that the trace cannot pass. */
void dv_drop_tensor(void);

#endif
