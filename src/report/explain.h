/* Answers for a person at a terminal: why two tasks are ordered, and who used some data. What is a hazard is left to
 * the check, which is run on just the accesses that are asked about. */
#ifndef DEPVERIFY_REPORT_EXPLAIN_H
#define DEPVERIFY_REPORT_EXPLAIN_H

#include "check/order/paths.h"
#include "report/console.h"
#include "report/describe.h"

struct explainer {
    struct console console;
    struct trace *trace; /* ready for naming; a check_... call leaves it good for the one answer alone */
    depv_check_options options;
    size_t most_lines; /* of each list */

    struct outcome outcome;
    struct paths paths;
    struct describer describer;
};

/* Two different tasks of one launch. */
void check_pair(struct explainer *explainer, struct party a, struct party b);
void explain_pair(struct explainer *explainer, struct party a, struct party b);

struct spot {
    struct region region; /* cells are numbered as in struct access; in a tensor, an offset, or empty for all of it */
    bool is_cell;
    const char *tensor; /* may be NULL */
    size_t first_batch, end_batch;
};

void check_spot(struct explainer *explainer, const struct spot *spot);
void explain_history(struct explainer *explainer, const struct spot *spot);

/* For the two files that answer. */

/* Checks the trace as if it had only the accesses that `is_asked_about`. */
void check_only(struct explainer *explainer,
                bool (*is_asked_about)(const struct trace *trace, struct party party, const void *question),
                const void *question);
/* One line. Without a `lead` it starts with what the task did. */
void print_party(struct explainer *explainer, const char *lead, struct party party);
/* "task 7", with its batch if that is not the other's. */
char *task_text(const struct trace *trace, struct party party, struct party other);

#endif
