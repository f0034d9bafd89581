/* Shadow memory: the accesses of a cluster that a later one may still conflict with. It is a tree over all of the
 * cluster's accesses, in which only the live ones count, so that a search can skip whole branches. */
#ifndef DEPVERIFY_CHECK_REGIONS_SHADOW_H
#define DEPVERIFY_CHECK_REGIONS_SHADOW_H

#include "check/order/past.h"
#include "check/regions/outline.h"

#define NEVER UINT32_MAX
#define MIXED_CLASSES UINT32_MAX
enum { FAN_OUT = 8, MOST_LEVELS = 12, TIME_BITS = 2 };

/* One access in a cluster. */
struct leaf {
    uint64_t first, last; /* what is left of its span */
    uint32_t access;
    uint32_t time;    /* its task's position, and TIME_BITS that order the task's accesses */
    uint32_t expires; /* the last time at which it matters, or NEVER */
    uint32_t class;
};

/* What some live accesses have in common. */
struct group {
    struct outline outline;
    struct frontier frontier;
    uint32_t class; /* or MIXED_CLASSES */
};

struct branch {
    struct group group;
    uint8_t live;  /* a bit for each child */
    bool is_stale; /* its group still counts accesses that are gone */
};

/* Starts out zeroed, and keeps its memory from one cluster to the next. */
struct shadow {
    const struct reach *reach;
    struct leaf *leaves;
    struct fold (*folds)[FOLDS]; /* by leaf; empty if the cluster has no strides */
    struct branch *branches;     /* level by level, from those that hold leaves up to the root */
    uint32_t level_starts[MOST_LEVELS + 1], height;
};

enum meeting { KEEP_LEAF, TRIM_LEAF, DROP_LEAF, END_SEARCH };

struct shadow_search {
    struct probe probe;
    uint32_t time;
    struct past past;         /* branches in it are skipped */
    uint64_t skipped_classes; /* and so are those of these classes, among the first 64 */
    bool (*skips)(struct shadow_search *search, const struct group *group, uint32_t branch);
    enum meeting (*meet)(struct shadow_search *search, struct leaf *leaf, const struct group *alone);
    bool has_ended;
};

/* Neighbouring leaves should be of one class and lie near each other. None is live at first. */
void shadow_start(struct shadow *shadow, const struct reach *reach, struct leaf *leaves, uint32_t count);
void shadow_release(struct shadow *shadow);
void shadow_add(struct shadow *shadow, uint32_t leaf);
void shadow_remove(struct shadow *shadow, uint32_t leaf);
/* Meets at least every live leaf that overlaps the probe, has not expired, and is in no branch that is skipped. */
void shadow_find(struct shadow *shadow, struct shadow_search *search);

static inline uint32_t leaf_position(const struct leaf *leaf)
{
    return leaf->time >> TIME_BITS;
}

static inline struct branch *shadow_branch(const struct shadow *shadow, uint32_t level, uint32_t index)
{
    return &shadow->branches[shadow->level_starts[level] + index];
}

/* The children that a branch's `live` has, last first. */
#define FOR_EACH_CHILD(child, index, live)                                                               \
    for (uint32_t child##_left = (live), (child);                                                        \
         child##_left && ((child) = (index)*FAN_OUT + 31 - (uint32_t)__builtin_clz(child##_left), true); \
         child##_left &= ~(1U << (child) % FAN_OUT))

#endif
