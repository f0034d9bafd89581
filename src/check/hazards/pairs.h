/* From pairs of accesses that may conflict to the few conflicts that say it all. */
#ifndef DEPVERIFY_CHECK_HAZARDS_PAIRS_H
#define DEPVERIFY_CHECK_HAZARDS_PAIRS_H

#include "check/hazards/classes.h"

enum { CROWD = 1000 }; /* unordered pairs between two groups, past which a barrier is advised */

enum { QUICK_STEPS = 32 }; /* a longer comparison of regions waits until the pair is known to be unordered */

struct conflict {
    uint32_t first, second; /* accesses, in replay order */
    uint8_t doubt;
    bool is_crowded;
};

/* Moves the pairs that overlap and are unordered to the front, and returns their number. */
size_t keep_unordered(const struct access_list *list, struct reach *reach, struct conflict *pairs, size_t count);
/* By the second access, and then from the latest first one back. Repeats are dropped. */
void sort_conflicts(const struct access_list *list, struct conflict *conflicts);

/* These two take sorted conflicts. */
void drop_implied(const struct rivals *rivals, const struct reach *reach, struct conflict *conflicts);
void thin_crowds(const struct access_list *list, struct conflict *conflicts);

#endif
