/* How `explain` and `export` are told which run, batch and tasks are meant. */
#ifndef DEPVERIFY_TOOLS_PICKING_H
#define DEPVERIFY_TOOLS_PICKING_H

#include "check/order/paths.h"
#include "cli.h"

struct pick {
    const char *batch, *launch, *rank; /* the options' values, or NULL */
};

struct batch_range {
    size_t first, end;
};

/* From an id, or funcIdx:opIdx. */
int64_t parse_task(const struct command *command, const struct trace *trace, const char *text);

/* The batch that is named, or else all; of the launch and the rank that are named, or else the first. All of these fail
 * with a message that says what there is. */
struct batch_range pick_batches(const struct command *command, const struct trace *trace, struct pick pick);
/* Places in `paths` the first batch of the range that has all the tasks, an stb_ds array, and returns it. */
size_t pick_batch_with(struct paths *paths, const struct trace *trace, struct batch_range range, const int64_t *tasks);
/* Says on standard error what was taken for want of an option. */
void note_defaults(const struct trace *trace, struct pick pick, struct batch_range range, size_t batch);

#endif
