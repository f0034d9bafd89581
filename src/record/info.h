/* trace_info.csv, which vouches for a trace. Whatever fails here, it never says more than is true. */
#ifndef DEPVERIFY_RECORD_INFO_H
#define DEPVERIFY_RECORD_INFO_H

#include "format/trace_files.h"
#include "record/system.h"

/* What the process has said of all its traces. */
extern struct settings {
    const char *vocabulary; /* NULL until it is set */
    bool is_order_first;
} dv_settings __attribute__((visibility("hidden")));

enum { FIRST_DROP_BYTES = 200 };

struct tally {
    bool is_format_2;
    uint64_t dropped_rows;
    const char *first_drop;         /* may be NULL */
    uint64_t rows[MAX_TRACE_FILES]; /* by place in dv_trace_files */
};

/* All zeros before it is created. */
struct info {
    struct own_file file;
    bool says_closed;
    size_t size;
    struct timespec released_at; /* its time stamp when this process last let go of it */
};

/* Creates the file or rewrites it. Returns 0 or an errno value: EEXIST if another process made one first. */
int dv_info_write(struct info *info, const char *folder, bool closed, const struct tally *tally);

void dv_info_release(struct info *info);

/* Whether a released file is still as this process left it; a new file can have the inode of a deleted one. */
bool dv_info_is_untouched(const struct info *info);

#endif
