/* Keeps a copy of each watched output, and names the operator around whose run it changed. For any thread. */
#ifndef DEPVERIFY_OPS_WATCHER_H
#define DEPVERIFY_OPS_WATCHER_H

#include "ops/dump/execution.h"

/* These bracket an operator's run. In between it is in the list of running operators. */
void dv_watcher_before(struct execution *execution);
void dv_watcher_after(struct execution *execution);

/* If the operator is a watched one, dumps its outputs and watches them from now on. */
void dv_watcher_adopt(const struct execution *execution);

/* Once a graph has ended, its memory may be used for anything or be gone. NULL is every model. */
void dv_watcher_forget(const depv_model *model);

#endif
