/*
 * Where marks meet, a join point takes their place. So a call writes a bounded number of rows, and an event or a thread
 * needs constant memory. The caller holds the writer's lock.
 */
#ifndef DEPVERIFY_RECORD_JOINS_H
#define DEPVERIFY_RECORD_JOINS_H

#include "record/run.h"

/* Whether there is work behind the mark that no barrier has ended. */
static inline bool dv_is_pending(const struct run *run, struct mark mark)
{
    return mark.is_set && mark.node.batch == run->order.batch;
}

static inline bool dv_is_same_mark(struct mark a, struct mark b)
{
    return a.is_set == b.is_set && a.node.id == b.node.id && a.node.batch == b.node.batch;
}

static inline struct mark dv_passed_by(struct mark mark, enum edge_kind kind)
{
    mark.kind = kind;
    return mark;
}

/* With no edges yet. */
static inline struct mark dv_new_join_point(struct run *run, enum edge_kind kind)
{
    return (struct mark){{.id = --run->order.last_join_id, .batch = run->order.batch}, true, kind};
}

struct mark dv_join(struct run *run, struct mark old, struct mark added);

/* Makes room for this many. False without memory. */
bool dv_reserve_marks(struct marks *marks, size_t count);

/*
 * A mark behind all of these. It may also be behind `own`, which the caller is behind anyway: K streams
 * that each wait for the other K - 1 then share one join point, and need 2 K edges and not K².
 */
struct mark dv_join_all(struct run *run, const struct mark *marks, size_t count, struct mark own);

#endif
