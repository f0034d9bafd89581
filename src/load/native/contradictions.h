/* Rows that cannot all be true: one id for two tasks, and two grids or roles for one slot. */
#ifndef DEPVERIFY_LOAD_NATIVE_CONTRADICTIONS_H
#define DEPVERIFY_LOAD_NATIVE_CONTRADICTIONS_H

#include "load/native/native.h"

/* Reads the ids of the tasks that were launched, described as operators, or given a function. */
void read_task_ids(struct native *native);
/* Once the rows are grouped. */
void find_contradictions(struct trace *trace);

#endif
