#ifndef DEPVERIFY_CHECK_HAZARDS_WALK_H
#define DEPVERIFY_CHECK_HAZARDS_WALK_H

#include "check/hazards/landmarks.h"
#include "check/hazards/pairs.h"

/* Each thread's own. Starts out zeroed, and keeps its memory from one cluster to the next. */
struct walk {
    const struct rivals *rivals;
    struct reach reach;
    struct conflict *pairs;     /* whose order is yet to be asked */
    struct conflict *conflicts; /* known to be unordered */
    uint32_t sampled_from;

    struct clusters clusters;
    struct classes classes;
    struct shadow shadow;
    struct landmarks landmarks;
    uint64_t *steps;         /* a time and a leaf, in order */
    uint32_t *last_on_chain; /* the latest step that read, and the latest that did not */
    char gap[CACHE_LINE];
};

/* Adds the cluster's pairs to the walk's. */
void walk_cluster(struct walk *walk, struct leaf *leaves, uint32_t count);
void walk_release(struct walk *walk);

#endif
