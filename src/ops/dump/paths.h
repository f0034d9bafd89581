/* Where tensor files go, in CANN's layout. */
#ifndef DEPVERIFY_OPS_PATHS_H
#define DEPVERIFY_OPS_PATHS_H

#include "ops/dump/execution.h"

#include <limits.h>

struct tensor_path {
    char folder[PATH_MAX], name[NAME_MAX + 1];
};

/* Makes the folder too. Whatever the names hold, it is inside the session's folder. Returns 0 or an errno value. */
int dv_tensor_path(const struct execution *execution, const char *name, struct position position,
                   struct tensor_path *path);

#endif
