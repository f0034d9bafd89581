/* A file that appears whole or not at all. */
#ifndef DEPVERIFY_REPORT_OUTPUT_H
#define DEPVERIFY_REPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *file;
    const char *path;
    const char *target, *draft; /* NULL if it is written in place, as a device or a pipe is */
    bool is_terminal;
};

/* "-" is standard output. These two fail() with the path and the cause. */
void output_open(struct output *output, const char *path);
void output_commit(struct output *output);
/* Leaves the old file as it was. Does nothing to an output that is zeroed or committed. */
void output_abandon(struct output *output);

/* All of the above around one call of `write`, which may fail(). */
void write_output(const char *path, void (*write)(struct output *output, void *context), void *context);

#endif
