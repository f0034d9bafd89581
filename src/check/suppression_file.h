/* Reads suppressions, which have the columns of the CSV report. */
#ifndef DEPVERIFY_CHECK_SUPPRESSION_FILE_H
#define DEPVERIFY_CHECK_SUPPRESSION_FILE_H

#include "base/containers.h"

enum { ANY_SLOT = -2 };

/* A NULL text matches anything. */
struct suppression {
    const char *path;
    uint32_t line;
    uint32_t rules; /* a bit for each depv_rule */
    int32_t slot;
    const char *tensor, *function;
    const char *first_site, *second_site;
    bool is_pasted; /* from a report: its texts are no patterns, and an empty one stands for what has no name */
    bool has_sites;
};

/* Adds the file's rows to an array. Fails if it is unusable. */
void read_suppression_file(const char *path, struct suppression **rows);

/* A report writes a byte that is not UTF-8 as \xNN. This turns such escapes back, in place. */
void restore_bytes(char *text);

#endif
