/* How much of a batch's order its accesses need. */
#ifndef DEPVERIFY_CHECK_SLACK_H
#define DEPVERIFY_CHECK_SLACK_H

#include "trace/trace.h"

struct spare_edge {
    int64_t from, to;
    uint16_t kind;
    bool is_implied; /* by the edges that stay; otherwise no conflict needs its order at all */
};

enum slack_limit {
    LIMIT_NONE,
    LIMIT_CROWDED,     /* some edges were kept unexamined, so the needed path is an upper bound */
    LIMIT_HAZARDS,     /* only implied edges are spare, since others may be what keeps a warning from being an error */
    LIMIT_OTHER_NEEDS, /* the same, since signals, lifetimes or locks may need the others */
    LIMIT_CYCLE,       /* nothing is known */
};

/* Paths are counted in tasks, from the start of the stretch to the end of the batch. */
struct slack {
    uint32_t task_count, critical_path, needed_path;
    enum slack_limit limit;
    struct spare_edge *spare_edges; /* all can go together without a change of verdict */
};

/* One for each batch. */
struct slack *measure_slack(struct trace *trace);

#endif
