/* A capture's two text files, which give the names behind its hashes and type numbers. */
#ifndef DEPVERIFY_MSPROF_DICTIONARY_H
#define DEPVERIFY_MSPROF_DICTIONARY_H

#include "load/msprof/capture.h"

void decode_names(struct capture *capture, const struct slice *slice);
void decode_task_types(struct capture *capture, const struct slice *slice);

/* Hash 0 is the empty name, and an unknown one is its decimal number. */
const char *capture_name(const struct capture *capture, uint64_t hash);

/* Such as "KERNEL_AICORE", or "" if unknown. */
const char *capture_task_type(const struct capture *capture, uint64_t type);

#endif
