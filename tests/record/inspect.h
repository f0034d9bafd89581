/* What the recorder's tests share: fresh directories, a look at what is on disk, and child processes. */
#ifndef DEPVERIFY_TESTS_RECORD_INSPECT_H
#define DEPVERIFY_TESTS_RECORD_INSPECT_H

#include "support/support.h"

#include <depverify/depverify.h>
#include <sys/types.h>

#define CELL_FILE "dyn_slot_access.csv"
#define EDGE_FILE "dyn_stitch_edges.csv"
#define MEMORY_FILE "mem_rawtensor_access.csv"
#define SLOT_FILE "slot_mapping.csv"
#define INFO_FILE "trace_info.csv"

/* The run directory that the functions below look at. */
extern char run[];

/* Each makes `run` a path that does not exist yet; the second also records there. */
void choose_new_run(void);
void open_new_run(void);
void look_at(const char *directory);

/* Looks at the one run directory in a folder that is named after the process; false if there is not exactly one. */
bool look_at_run_of(const char *folder, pid_t process);

const char *trace_path(const char *file);
bool exists(const char *path);

/* All that follows a file's header, without empty lines at the end. Valid until the next call. */
const char *rows_of(const char *file);
long count_rows(const char *file);
#define ASSERT_ROWS(file, expected) CU_ASSERT_TRUE(rows_are(file, expected))
bool rows_are(const char *file, const char *expected);

/* A value of trace_info.csv, or -1. */
long info_value(const char *key);
bool looks_complete(void);

/* What the call wrote to stderr. Valid until the next call. */
const char *stderr_of(void (*call)(void));

depv_task task(uint32_t func_idx);

/* Records a cell row that depends on the number alone. */
void record_numbered(uint32_t number);

/* Whether a line is such a row, whole, and with which number. */
bool is_numbered_row(const char *line, size_t length, uint32_t *number);

/* The child ends with exit(), and with a status of 0 unless an assertion failed in it. */
pid_t start_child(void (*body)(void));
int wait_status(pid_t child);
#define ASSERT_IN_CHILD(body) CU_ASSERT_EQUAL(wait_status(start_child(body)), 0)

#endif
