/* Gives a finding its words. Every report format gets them from here. The trace's names must be loaded. */
#ifndef DEPVERIFY_REPORT_DESCRIBE_H
#define DEPVERIFY_REPORT_DESCRIBE_H

#include "check/check.h"
#include "report/advice.h"
#include "report/describe_data.h"
#include "report/describe_task.h"

/* Starts out zeroed. It holds the texts of the last finding described, so each thread needs its own. */
struct describer {
    depv_finding finding;
    struct cell_run *cell_runs; /* the finding's cells, tidied */
    struct task_texts first, second;
    struct advice parts;
    struct flaw_step *flaw_steps;
    struct task_texts **step_texts;
    depv_finding_step *steps;
    char function[MADE_UP_NAME_SIZE];
    char *cells, *elements, *creation, *headline, *advice, *message;
};

const depv_finding *describe_finding(struct describer *describer, const struct outcome *outcome, size_t index);

/* Fills in only the tasks and the data, which is also the headline. The two accesses need not conflict. */
const depv_finding *describe_data(struct describer *describer, const struct trace *trace,
                                  const struct finding *finding);

/* "batch 3 of launch 2" */
void add_batch_text(char **text, const struct trace *trace, size_t batch);

#endif
