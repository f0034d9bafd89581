/* Where many streams all wait for each other, no one path runs between two phases, and every access of the second would
 * have to meet every access of the first. Landmarks are tasks at the start of the second phase, one on each chain. A
 * sweep tells which of them each branch of the shadow comes before, and a task after a landmark skips those branches.
 */
#ifndef DEPVERIFY_CHECK_HAZARDS_LANDMARKS_H
#define DEPVERIFY_CHECK_HAZARDS_LANDMARKS_H

#include "check/order/sweep.h"
#include "check/regions/shadow.h"

/* Starts out zeroed, and keeps its memory from one cluster to the next. */
struct landmarks {
    uint64_t *shared;     /* sorted positions that several chains start from */
    struct landmark *all; /* sorted; a landmark's number is its place here */
    uint32_t placed_at;   /* the position from which on the sets know nothing */
    uint32_t leaves;      /* they pass over what joins the spine up to here */
    uint32_t block_count, most;
    uint32_t *labelled; /* branches, each after its children */
    uint32_t *rows;     /* by branch: its place in `labelled`, if it has one */
    target_set *sets;   /* by row and block: the landmarks that all of the branch comes before */
    uint32_t *chain_marks;
    uint64_t *members;
    struct sweep sweep;
};

/* The landmarks that come before one task. */
struct passed_landmarks {
    uint32_t count, numbers[MOST_ANCHORS];
};

void clear_landmarks(struct landmarks *landmarks);
void landmarks_release(struct landmarks *landmarks);
/* Places them anew among the steps to come, each a time and a leaf. Returns the work that it took, and places none if
 * that is over the budget. */
int64_t place_landmarks(struct landmarks *landmarks, const struct shadow *shadow, const uint64_t *steps,
                        size_t step_count, int64_t budget);
void find_passed_landmarks(struct landmarks *landmarks, const struct graph *graph, const struct past *past,
                           struct passed_landmarks *passed);
bool precedes_landmark(const struct landmarks *landmarks, const struct passed_landmarks *passed, uint32_t branch,
                       struct frontier frontier);

static inline uint32_t step_position(uint64_t step)
{
    return (uint32_t)(step >> (32 + TIME_BITS));
}

#endif
