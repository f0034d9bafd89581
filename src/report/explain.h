/* Answers for a person at a terminal: why two tasks are ordered, and who used a cell or a byte. */
#ifndef DEPVERIFY_REPORT_EXPLAIN_H
#define DEPVERIFY_REPORT_EXPLAIN_H

#include "check/order/paths.h"
#include "report/console.h"
#include "report/describe.h"

struct explainer {
    struct console console;
    const struct trace *trace; /* with its names loaded */
    struct paths *paths;
    const struct stretch *stretches;
    size_t most_lines; /* of each list */
    struct describer describer;
};

struct placed_task {
    size_t batch;
    int64_t id;
};

/* Two different tasks of the batch that `paths` has placed. */
void explain_order(struct explainer *explainer, int64_t a, int64_t b);
/* Two tasks of one launch, of which `a` is in the earlier batch. */
void explain_batch_order(struct explainer *explainer, struct placed_task a, struct placed_task b);

struct spot {
    bool is_cell;
    struct region region; /* cells are numbered as in struct access */
};

/* Lists the accesses to a spot in the batches from `first` up to `end`. */
void explain_history(struct explainer *explainer, struct spot spot, size_t first, size_t end);

#endif
