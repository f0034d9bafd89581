/* Turns an msprof capture into a run directory with the operator tables. */
#ifndef DEPVERIFY_MSPROF_IMPORT_H
#define DEPVERIFY_MSPROF_IMPORT_H

#include <stddef.h>

struct import_counts {
    size_t operators, tensors;
};

/* Writes nothing unless the whole capture could be read. It takes over the process's recorder, and may fail(). */
struct import_counts import_msprof(const char *capture_path, const char *run_dir);

#endif
