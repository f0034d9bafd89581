/* The one list of the CSV files that a dump folder can hold. */
#ifndef DEPVERIFY_FORMAT_TRACE_FILES_H
#define DEPVERIFY_FORMAT_TRACE_FILES_H

#include "format/format.h"

enum file_writer { WRITTEN_BY_RECORDER, WRITTEN_BY_OPERATORS, WRITTEN_BY_PYPTO };

struct trace_file {
    const struct file_format *format;
    /* The key in trace_info.csv of its row count. Only the files that bear on the verdict have one. */
    const char *count_key;
    enum file_writer writer; /* PyPTO also writes some of the recorder's */
    unsigned first_format;   /* a trace with this file has at least that format */
};

enum { MAX_TRACE_FILES = 64 };

/* In the order in which a person would read them. The last has no `format`. */
extern const struct trace_file dv_trace_files[];

/* In any letter case, as some file systems compare names. NULL if it is none of them. */
const struct trace_file *dv_trace_file_named(const char *name);

#endif
