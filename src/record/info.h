/* trace_info.csv, which vouches for a trace. Whatever fails here, it never says more than is true. */
#ifndef DEPVERIFY_RECORD_INFO_H
#define DEPVERIFY_RECORD_INFO_H

#include "record/system.h"

struct tally {
    uint64_t dropped_rows;
    uint64_t cell_rows;
    uint64_t memory_rows;
    uint64_t edge_rows;
};

/* All zeros before it is created. */
struct info {
    struct own_file file;
    bool says_closed;
    bool has_row_counts;
    struct timespec released_at; /* its time stamp when this process last let go of it */
};

/* Creates the file or rewrites it. Returns 0 or an errno value: EEXIST if another process made one first. */
int dv_info_write(struct info *info, const char *folder, bool closed, const struct tally *tally);

void dv_info_release(struct info *info);

/* Whether a released file is still as this process left it; a new file can have the inode of a deleted one. */
bool dv_info_is_untouched(const struct info *info);

#endif
