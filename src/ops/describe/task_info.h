/* The line that GE's single-operator executor logs for a task. */
#ifndef DEPVERIFY_OPS_TASK_INFO_H
#define DEPVERIFY_OPS_TASK_INFO_H

#include "depverify/op_types.h"

/* Writes and returns as snprintf does, except that an empty line leaves the buffer alone.
 * The operator must have no dv_op_problem. */
size_t dv_task_info(const depv_op *op, char *buffer, size_t size);

#endif
