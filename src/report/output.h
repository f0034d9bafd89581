/* A file that appears whole or not at all, even if a signal ends the command. */
#ifndef DEPVERIFY_REPORT_OUTPUT_H
#define DEPVERIFY_REPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

struct output {
    const char *path;   /* as it was given; "-" is standard output */
    const char *target; /* with links followed; NULL if it is written in place, as a device or a pipe is */
    const char *draft;  /* becomes the target once it is whole */
    FILE *file;
    struct stat old; /* of the file that was there, whose owner and mode are kept; zeroed if there was none */
    bool is_standard_output, is_terminal, has_draft;
    struct output *previous;
};

/* Touches nothing. The output must not be freed while the command runs. */
struct output *output_at(const char *path);

/* These two fail() with the path and the cause. An output that is open stays so. */
void output_open(struct output *output);
void output_commit(struct output *output);
/* Does nothing to an output that is not open. */
void output_abandon(struct output *output);

/* All three around one call of `write`, which may fail(). */
void output_write(struct output *output, void (*write)(struct output *output, void *context), void *context);

#endif
