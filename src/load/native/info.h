/* What a trace says of itself, in trace_info.csv and job_rank.csv. */
#ifndef DEPVERIFY_LOAD_NATIVE_INFO_H
#define DEPVERIFY_LOAD_NATIVE_INFO_H

#include "csv/csv_reader.h"
#include "format/trace_files.h"

enum { NOT_STATED = -1, MAX_RANKS = 1 << 20 };

/* A number is NOT_STATED where the file lacks its key. A trace without the file is closed, and dropped nothing. */
struct trace_info {
    int64_t format, closed, dropped_rows, order_first;
    int64_t vocabulary;              /* enum vocabulary_word */
    int64_t counts[MAX_TRACE_FILES]; /* by place in dv_trace_files */
    const char *first_drop;          /* may be NULL */
    bool exists, is_torn;
};

struct trace_info read_trace_info(const char *dump_dir);
/* Closed, with no row dropped. */
bool is_whole(const struct trace_info *info);
/* How the files in a dump folder may end, going by its trace_info.csv. */
enum torn_policy torn_policy_of(const char *dump_dir);

struct membership {
    const char *job; /* NULL if the trace names none */
    uint32_t rank, size;
    struct csv_outcome file;
};

struct membership read_membership(const char *dump_dir);

#endif
