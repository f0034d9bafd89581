/* A finding that is not made from accesses alone: a cycle, a bad row, a deadlock. There may be millions, so it holds
 * no text: its kind words it if a report asks. Loaders put theirs in trace.flaws. */
#ifndef DEPVERIFY_TRACE_FLAW_H
#define DEPVERIFY_TRACE_FLAW_H

#include "trace/vocabulary.h"

struct flaw {
    const struct flaw_kind *kind;
    int64_t first : 56; /* tasks, or NO_FLAW_TASK */
    uint64_t doubt : 8;
    int64_t second : 56;
    union { /* the kind's own */
        int64_t number;
        const void *detail;
    };
    uint32_t first_batch, batch; /* NO_BATCH if it is about the whole trace */
    uint32_t line;               /* the second task's row in the kind's file */
    int32_t slot;
};

#define NO_FLAW_TASK (-(INT64_C(1) << 55))

/* One task of a circle, with what it waits for: "waits for signal 7 to reach 2". */
struct flaw_step {
    struct party party;
    const char *text;
};

/* What a flaw is about, by which it is grouped and suppressed. All of it is optional. */
struct flaw_subject {
    const char *tensor, *function; /* the same in every run, so no addresses */
    const struct access *first_access, *second_access;
    const struct file_format *first_file; /* with `first_line`, the first task's row */
    uint32_t first_line;
};

struct wording {
    const depv_finding *described; /* its tensor and its two tasks, already named */
    /* Texts to add to. The headline says what is wrong; where, such as the batch or rank, is added after it. The advice
     * is "what follows from it; the fix". */
    char **headline, **advice, **cells;
    struct flaw_step **steps; /* an array to add to; the report names each task */
};

/* An edge, held against what it should be. An end with something wrong says so in a second line. */
struct sketched_edge {
    const char *from, *to, *label;
    enum { EDGE_IS_SOUND, EDGE_IS_MISSING, EDGE_IS_WRONG } state;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there are few, and initialisers read best in this order */
struct flaw_kind {
    depv_rule rule;
    const char *headline, *advice;            /* fixed words, or NULL; `word` adds to them */
    const char *first_action, *second_action; /* "freed", or NULL for "task" or what its access does */
    const struct file_format *file;
    bool second_is_no_task; /* its id is only shown */
    /* Either may be NULL. They are called on any thread, once the trace's names are loaded. */
    struct flaw_subject (*subject)(const struct trace *trace, const struct flaw *flaw);
    void (*word)(const struct trace *trace, const struct flaw *flaw, const struct wording *wording);
    /* May be NULL. Adds to an array what the page is to draw, if its two tasks do not show the fault. */
    void (*sketch)(const struct flaw *flaw, struct sketched_edge **edges);
};

static inline struct flaw flaw_of(const struct flaw_kind *kind, uint32_t batch)
{
    return (struct flaw){kind, NO_FLAW_TASK, DOUBT_NONE, NO_FLAW_TASK, {0}, batch, batch, 0, NO_SLOT};
}

/* For what is said a few times at most, such as that a file is cut short. */
static inline struct flaw flaw_saying(depv_rule rule, uint32_t batch, const char *headline, const char *advice)
{
    struct flaw_kind *kind = NEW_ARRAY(struct flaw_kind, 1);
    *kind = (struct flaw_kind){.rule = rule, .headline = headline, .advice = advice};
    return flaw_of(kind, batch);
}

#endif
