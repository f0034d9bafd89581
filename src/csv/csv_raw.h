/* A trace file as its rows stand, for showing it: every field is text, and none is judged or left out. */
#ifndef DEPVERIFY_TRACE_CSV_RAW_H
#define DEPVERIFY_TRACE_CSV_RAW_H

#include "csv/csv_header.h"

struct raw_row {
    char **fields; /* without their formula guards */
    size_t count;
};

struct raw_job {
    const char *path;
    const struct file_format *format;
    bool has_tail; /* the format's last column starts a ragged tail */
    /* Comes before any row, and not at all if the file is absent or empty. */
    void (*take_header)(struct raw_row row, const struct csv_header *header, void *context);
    void (*take_row)(struct raw_row row, void *context);
    void *context;
};

/* Fails if the file cannot be read, or has text but no header. */
void csv_read_raw(const struct raw_job *job);

#endif
