/* Gives a finding its words. Every report format gets them from here. */
#ifndef DEPVERIFY_REPORT_DESCRIBE_H
#define DEPVERIFY_REPORT_DESCRIBE_H

#include "base/text.h"
#include "check/check.h"

struct task_texts {
    char function[MADE_UP_NAME_SIZE];
    char *name, *argument, *source, *trace_row;
};

/* Starts out zeroed. It holds the texts of the last finding described, so each thread needs its own. */
struct describer {
    bool is_brief; /* tasks get no names, and the message only points to the group's first finding */
    depv_finding finding;
    struct cell_run *cell_runs; /* the finding's cells, tidied */
    struct task_texts first, second;
    char function[MADE_UP_NAME_SIZE];
    char *cells, *headline, *advice, *message;
};

const depv_finding *describe_finding(struct describer *describer, const struct outcome *outcome, size_t index);

/* Fills in only the tasks and the tensor, and as the headline only the data. The two accesses need not conflict. */
const depv_finding *describe_data(struct describer *describer, const struct trace *trace,
                                  const struct finding *finding);

/* The trace's names must be loaded. `access` may be NULL. */
depv_finding_task describe_task(struct task_texts *texts, const struct trace *trace, size_t batch, int64_t id,
                                const struct access *access);
/* "tensor 'scores' (slot 3)" */
void add_slot_text(char **text, const struct trace *trace, int32_t slot);
/* "cells 4-7, 9", from tidy runs; a long list is cut short. */
void add_cells_text(char **text, const struct cell_run *cells);
/* "bytes 0x1000-0x10ff" */
void add_bytes_text(char **text, struct region region);
void add_stream_text(char **text, uint64_t stream);
/* "batch 3 of launch 2" */
void add_batch_text(char **text, const struct trace *trace, size_t batch);

#endif
