/* The forms in which operators are shown. Each may fail() for lack of memory. */
#ifndef DEPVERIFY_REPORT_OP_VIEWS_H
#define DEPVERIFY_REPORT_OP_VIEWS_H

#include "report/operators/op_tables.h"

#include <stdio.h>

#define NO_ADDRESSES_NOTE "A capture holds no addresses, so hazards cannot be checked from it."

typedef void op_view(FILE *out, const struct op_tables *tables);

/* For people: a line for each operator, or also for each tensor, and then the alerts. */
op_view show_table, show_tensors;

/* As GE's executor logs a task, and as its fusion engine logs an operator. */
op_view show_task_info, show_attributes;

/* CSV in the columns that msprof's op_summary takes from host records. */
op_view show_summary;

#endif
