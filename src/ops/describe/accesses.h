/* An argument as rows of the memory file, all with the tensor's address as their base. */
#ifndef DEPVERIFY_OPS_ACCESSES_H
#define DEPVERIFY_OPS_ACCESSES_H

#include "ops/describe/arguments.h"

void dv_record_accesses(depv_task task, const struct argument *argument);

#endif
