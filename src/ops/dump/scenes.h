/* What each scene of a configuration does before and after an operator runs. */
#ifndef DEPVERIFY_OPS_SCENES_H
#define DEPVERIFY_OPS_SCENES_H

#include "ops/dump/execution.h"

/* NULL if there is nothing to do afterwards. The operator must stay as it is until then. */
struct execution *dv_execution_begin(const depv_op *op);
void dv_execution_end(struct execution *execution, int status);

#endif
