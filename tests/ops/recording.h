/* A fresh trace for a test, and ways to look into its tables. */
#ifndef DEPVERIFY_TESTS_OPS_RECORDING_H
#define DEPVERIFY_TESTS_OPS_RECORDING_H

#include "depverify/dump.h"
#include "support/support.h"

#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))
#define TENSORS(side, ...) \
    .side##s = (depv_tensor[]){__VA_ARGS__}, .side##_count = sizeof((depv_tensor[]){__VA_ARGS__}) / sizeof(depv_tensor)

/* Ends any dumping and recording, and records into a new folder's "run". */
void start_recording(void);
const char *in_folder(const char *name);

/* Dumps every model into the folder's "dump". `members` of the dump object add to that or replace it, with ' for ". */
int configure(const char *members);

/* How often the text occurs in a file of the trace. */
size_t occurrences(const char *file, const char *wanted);
size_t row_count(const char *file);

/* How many paths under the folder's "dump/<time>/" match a glob pattern. */
size_t dumped(const char *pattern);

/* Each capture ends with one question. */
void capture_stderr(void);
bool stderr_had(const char *wanted);

#endif
