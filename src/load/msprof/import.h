/* Turns an msprof capture into a run directory with the operator tables. */
#ifndef DEPVERIFY_MSPROF_IMPORT_H
#define DEPVERIFY_MSPROF_IMPORT_H

#include "load/msprof/capture.h"

struct import_counts {
    size_t operators, tensors;
    size_t without_task; /* of the operators */
    const struct prof_unread *unread;
};

/* Leaves a whole trace or none. It takes over the process's recorder, and may fail(). */
struct import_counts import_msprof(const char *capture_path, const char *run_dir);

#endif
