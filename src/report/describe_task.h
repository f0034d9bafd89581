#ifndef DEPVERIFY_REPORT_DESCRIBE_TASK_H
#define DEPVERIFY_REPORT_DESCRIBE_TASK_H

#include "trace/naming.h"

/* Starts out zeroed, and holds the texts of the last task described. */
struct task_texts {
    char function[MADE_UP_NAME_SIZE];
    char *name, *argument, *source, *trace_row;
    depv_finding_place place;
    char *stream, *iteration, *site, *lead, *title, *details;
};

/* `access` may be NULL, and `id` NO_TASK. */
depv_finding_task describe_task(struct task_texts *texts, const struct trace *trace, size_t batch, int64_t id,
                                const struct access *access);
/* For the task that `texts` was last used for. It leaves the site empty. */
depv_finding_place *describe_place(struct task_texts *texts, const struct trace *trace, struct party party,
                                   const depv_finding_task *task);

#endif
