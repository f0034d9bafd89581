/* How a source speaks its users' language. Reports ask these first, and fall back on what names.h knows. */
#ifndef DEPVERIFY_TRACE_VOCABULARY_H
#define DEPVERIFY_TRACE_VOCABULARY_H

#include "trace/trace.h"

struct cell_run;

/* One side of a finding: a task and, if the finding is about data, its access. */
struct party {
    uint32_t batch;
    int64_t task;                /* NO_TASK if this side is absent */
    const struct access *access; /* may be NULL */
};

struct source_line {
    const char *file; /* NULL if it is not known */
    int64_t line;     /* 0 if `file` says it all, as "program+0x11a9" does */
};

/* What the advice is asked about. For a hazard, first -> second is the order that is missing. */
struct situation {
    struct party first, second;
    depv_rule rule; /* for an unknown_region warning, the hazard that it would be */
    uint8_t doubt;
    const depv_finding *described; /* all but its headline, advice and message */
};

/* Any callback may be NULL. All but `load` are called on several threads at once, and only for findings, so whatever is
 * costly is best looked up lazily, under a lock. Returned texts live as long as the trace. */
struct vocabulary {
    void *context;
    /* Called once, on one thread, before the others. */
    void (*load)(struct trace *trace);

    /* These return NULL if they do not know. They must name a thing alike in every run of a program, since findings
     * are grouped and suppressed by them, and they are asked of every access if a suppression matches. */
    const char *(*tensor)(const struct trace *trace, struct party party);   /* "mid" */
    const char *(*function)(const struct trace *trace, struct party party); /* "scale" */
    struct source_line (*source_line)(const struct trace *trace, struct party party);
    /* For memory rows: the slot that one is to, or NO_SLOT, and the cells that two share in it. */
    int32_t (*slot)(const struct trace *trace, struct party party);
    void (*add_cells)(const struct trace *trace, struct party first, struct party second, int32_t slot,
                      struct cell_run **cells);

    /* The kernel that a batch belongs to or, for NO_BATCH, the whole run does. It may be asked before `load`. */
    const char *(*kernel)(const struct trace *trace, uint32_t batch);
    /* The length of a row of the access's tensor, or 0. */
    uint64_t (*row_bytes)(const struct trace *trace, struct party party);
    /* Where the buffer that an access lies in was created. */
    struct source_line (*creation)(const struct trace *trace, struct party party);

    /* These add to `text`, or leave it alone for the usual words to be used. */
    void (*add_task)(char **text, const struct trace *trace, struct party party);      /* "kernel scale" */
    void (*add_argument)(char **text, const struct trace *trace, struct party party);  /* "argument 1 (dst)" */
    void (*add_queue)(char **text, const struct trace *trace, struct party party);     /* "queue 2" */
    void (*add_iteration)(char **text, const struct trace *trace, struct party party); /* "iteration 3 of the ..." */
    /* "rows 96-127". `shared` is bytes that both accesses touch; `first` is absent for an unwritten read. */
    void (*add_elements)(char **text, const struct trace *trace, struct party first, struct party second,
                         struct region shared);
    /* What the user can do, without the consequence before it or a doubt's reason and remedy after it. It is
     * asked about flaws too. */
    void (*add_fix)(char **text, const struct trace *trace, const struct situation *situation);
    /* Why it is only a warning, and what settles it: "the kernel may touch only part of it: run with ...". */
    void (*add_doubt)(char **text, const struct trace *trace, const struct situation *situation);

    const char *data_noun; /* "tensor" or "buffer" */
    const char *line_verb; /* what happened at a task's source line, if not the access itself: "enqueued" */
    bool hides_tasks;      /* its users never see tasks or batches, so a finding leads with their lines */
};

#endif
