/* libdepverify-check: checks a run directory and walks its findings. It does not need the recorder.
 *
 *     depv_result *result = depv_check("output/run", NULL);
 *     for (size_t i = 0; i < depv_result_count(result); i++)
 *         puts(depv_result_finding(result, i)->message);
 *     depv_verdict verdict = depv_result_verdict(result);
 *     depv_result_free(result);
 *
 * Checks may run side by side, but each result belongs to one thread at a time. Nothing is printed or written. */
#ifndef DEPVERIFY_CHECK_H
#define DEPVERIFY_CHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The values are the exit statuses of `depverify check`. */
typedef enum depv_verdict { DEPV_PASS, DEPV_FAIL, DEPV_UNUSABLE, DEPV_INCONCLUSIVE } depv_verdict;

typedef enum depv_level { DEPV_LEVEL_ERROR, DEPV_LEVEL_WARNING } depv_level;

typedef enum depv_rule {
    DEPV_RULE_READ_BEFORE_WRITE,
    DEPV_RULE_WRITE_AFTER_READ,
    DEPV_RULE_WRITE_AFTER_WRITE,
    DEPV_RULE_UNWRITTEN_READ,
    DEPV_RULE_CYCLE,
    DEPV_RULE_DANGLING_EDGE,
    DEPV_RULE_OUT_OF_BOUNDS,
    DEPV_RULE_STATIC_INTEGRITY,
    DEPV_RULE_STITCH_LEGALITY,
    DEPV_RULE_UNKNOWN_REGION,
    DEPV_RULE_DUPLICATE_LAUNCH,
    DEPV_RULE_INCOMPLETE_TRACE,
    DEPV_RULE_USE_AFTER_FREE,
    DEPV_RULE_USE_BEFORE_ALLOCATION,
    DEPV_RULE_DEADLOCK,
    DEPV_RULE_LOST_SIGNAL
} depv_rule;

/* Zero gives the defaults. Lists end with NULL, and take what the command's options of the same name take. */
typedef struct depv_check_options {
    unsigned jobs; /* threads; 0 for one per core. The result does not depend on it. */
    const char *const *atomic;
    const char *const *parallel_batches;
    const char *const *suppress;
    /* Called from any thread, perhaps from several at once, with a fraction from 0 to 1 of the stage named. */
    void (*progress)(const char *stage, double fraction, void *context);
    void *progress_context;
} depv_check_options;

/* Text is never NULL: what is not known is "". It comes from the trace as it is, so it may hold any byte. */
typedef struct depv_finding_task {
    bool present;
    bool on_stream;
    uint32_t batch;
    int64_t id;
    uint64_t stream;
    const char *function;  /* "softmax" */
    const char *label;     /* its label or operator name */
    const char *name;      /* "softmax[4] op 0" */
    const char *action;    /* "written", "read", "updated", or for instance "freed" */
    const char *argument;  /* "output 0 of conv1" */
    const char *memory;    /* the name of the buffer that it used */
    const char *source;    /* "kernel.c:31" */
    const char *trace_row; /* "dyn_slot_access.csv:14" */
} depv_finding_task;

/* More about one of a finding's tasks. */
typedef struct depv_finding_place {
    bool in_job;
    uint32_t rank;
    const char *stream;    /* "stream 'copy'", "queue 2" or "host thread 1" */
    const char *iteration; /* "iteration 3 of the parallel loop at line 51" */
    const char *site;      /* where in the program it comes from, in words that stay the same from run to run */
    /* Its line in the console's report: "written by", "qk_matmul[1] op 2", "task 65538 on stream 1, kernel.c:31". */
    const char *lead, *title, *details;
} depv_finding_place;

/* One task of a cycle or a deadlock. */
typedef struct depv_finding_step {
    depv_finding_task task;
    const depv_finding_place *place;
    const char *text; /* "waits for signal 'ready' to reach 2" */
} depv_finding_step;

typedef struct depv_finding {
    depv_rule rule;
    depv_level level;
    bool in_batch;      /* false if it is about the trace as a whole */
    bool needs_barrier; /* one of so many hazards that a barrier is advised in place of their edges */
    uint32_t launch;    /* from 1 if the kernel was launched several times, else 0 */
    uint32_t batch;
    int32_t slot;   /* -1 for none */
    uint32_t group; /* from 0, shared by the repetitions of one fault */
    size_t group_size;
    const char *tensor;
    const char *function;
    const char *cells;               /* "[4-7;9]" */
    depv_finding_task first, second; /* for a hazard, first -> second is the missing edge */
    const char *headline;            /* what is wrong, and where */
    const char *advice;              /* what follows from it, and the fix */
    const char *message;             /* all of it in one line */

    const depv_finding_place *first_place, *second_place; /* never NULL */
    const char *kernel;                                   /* "attention" */
    const char *elements;                                 /* "rows 96-127", "cells 4-7" or "bytes 0-63" */
    const char *creation;                                 /* where the buffer was created: "main.c:20" */
    /* The advice in its parts. `doubt` is why it is only a warning, and `option` settles it: "--atomic out". */
    const char *consequence, *fix, *doubt, *option;
    const depv_finding_step *steps;
    size_t step_count;
} depv_finding;

typedef struct depv_coverage {
    uint64_t batches, tasks, edges, accesses;
    uint64_t errors, warnings, suppressed;
} depv_coverage;

typedef struct depv_result depv_result;

/* `path` is a run directory, or a folder with the ranks of one job; `options` may be NULL. Returns NULL only if memory
 * has run out, and the calls below take that as an unusable result. */
depv_result *depv_check(const char *path, const depv_check_options *options);
void depv_result_free(depv_result *result);

depv_verdict depv_result_verdict(const depv_result *result);
const char *depv_result_run(const depv_result *result);
/* The name of the kernel or the job that was checked, or "". */
const char *depv_result_name(const depv_result *result);
/* What was found and covered or, for DEPV_UNUSABLE, the file, line, column and cause. */
const char *depv_result_summary(const depv_result *result);
depv_coverage depv_result_coverage(const depv_result *result);
/* Remarks that leave the verdict alone, such as a suppression that matched nothing. NULL past the last. */
const char *depv_result_note(const depv_result *result, size_t index);

/* Findings are in an order that depends on nothing but what the trace says. */
size_t depv_result_count(const depv_result *result);
/* Valid until the next call on this result. NULL past the last, or if memory has run out. */
const depv_finding *depv_result_finding(depv_result *result, size_t index);

const char *depv_verdict_name(depv_verdict verdict); /* "PASS" */
const char *depv_level_name(depv_level level);       /* "error" */
const char *depv_rule_name(depv_rule rule);          /* "read_before_write" */
const char *depv_rule_category(depv_rule rule);      /* "MissingDependency" */
const char *depv_rule_text(depv_rule rule);          /* what it means, in a sentence */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
