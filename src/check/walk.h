/* The search for hazards in one stretch, shared by the four files that do it:
 *   clusters.c   sorts accesses into clusters that can overlap only among themselves
 *   tactics.c    chooses the spines with which a cluster is replayed
 *   walk.c       replays a cluster, and pairs each access with the live ones that it conflicts with
 *   conflicts.c  asks which pairs are unordered, and keeps the few that say it all
 * Nothing else includes it but hazards.c, which drives them. */
#ifndef DEPVERIFY_CHECK_WALK_H
#define DEPVERIFY_CHECK_WALK_H

#include "check/finding.h"
#include "check/order/reach.h"
#include "check/regions/live_set.h"

/* One access stands in for an earlier one only if their own conflict would be reported just as gravely. Each grade
 * of conflict therefore gets a pass of its own, so that no warning hides an error. */
enum pass {
    PASS_CERTAIN,        /* writes that may be atomic count as atomic */
    PASS_EXHAUSTIVE,     /* the same with no stand-ins, for the errors that a wrap's warning may have stood in for */
    PASS_MAYBE_ATOMIC,   /* those writes alone, as plain writes */
    PASS_UNKNOWN_FIRST,  /* an unknown region, then anything */
    PASS_UNKNOWN_SECOND, /* a known region, then an unknown one */
};

enum {
    MARK_STARTS_REGION = 1 << 3,
    MARK_STARTS_GROUP = 1 << 4, /* a group is one write, or accesses that commute, in a row on one region */
    MARK_STORED = 1 << 5,       /* it can be the first of a pair in this pass */
    MARK_ASKS = 1 << 6,         /* it can be the second */
    MARK_STANDS_ALONE = 1 << 7, /* it neither stands in for another nor is stood in for */
    MARK_SERVED = 1 << 8,       /* it is made live in this walk */
};

/* Items ahead whose data is fetched into the cache, since neighbours in address are far apart in the trace. */
enum { LOOK_AHEAD = 12 };
/* Live items that any asker may have to look at. */
enum { FEW_VISITS = 32 };

struct pair {
    uint32_t first, second; /* items */
};

/* Starts out zeroed, and keeps its memory from one stretch to the next. */
struct walk {
    const struct trace *trace;
    const struct graph *graph;
    struct reach *reach;
    struct finding **findings;
    bool doubts_atomics, may_skip_crowds;
    enum doubt doubt;
    uint32_t *wrap_mates; /* by position: the next member of its wrap, round in a ring */

    enum pass pass;
    const struct access *accesses;
    struct keyed *items;

    /* The cluster. Its items are counted from `first_item`, except in pairs. */
    uint32_t first_item, item_count;
    uint16_t *marks;
    uint64_t *replay_order;
    struct live_set live;
    bool seeks_stand_ins;
    uint32_t *last_on_chain, *weights;
    uint32_t *gates; /* by position; empty until a cluster needs them */
    struct spine fitted;

    struct pair *pairs;
    bool pairs_are_unordered; /* known without asking */
    struct keyed *conflicts;
    uint32_t *degrees;
    uint8_t *named;
    uint32_t complete_before; /* the first position whose pairs a crowd has cost */
};

struct replay {
    const struct spine *spine;
    uint32_t item_count; /* in replay order */
    int64_t allowance;   /* of visits by askers that need more than a few */
    bool thins_crowds;   /* visits that make pairs are then free, and pairs that have a stand-in are kept */
};

/* `positions` has one for each access. */
void walk_pass(struct walk *walk, enum pass pass, const uint32_t *positions, uint32_t access_count);
void walk_cluster(struct walk *walk, bool needs_outlines);
/* False if it ran out of allowance. It must then be done again in some other way. */
bool replay_cluster(struct walk *walk, struct replay replay);
/* Turns the pairs so far into findings. In mid-walk it also takes crowds out of the live set, and says if it did. */
bool settle_pairs(struct walk *walk, bool in_mid_walk);

static inline const struct access *item_access(const struct walk *walk, const struct keyed *item)
{
    return &walk->accesses[ITEM_ACCESS(item)];
}

static inline struct region item_region(const struct walk *walk, const struct keyed *item)
{
    return access_region(walk->trace, item_access(walk, item));
}

static inline enum access_kind kind_in_pass(const struct walk *walk, const struct access *access)
{
    bool commutes = access->maybe_atomic && walk->doubts_atomics && walk->pass <= PASS_EXHAUSTIVE;
    return commutes ? ACCESS_ATOMIC : (enum access_kind)access->kind;
}

static inline bool commute(const struct walk *walk, const struct access *a, const struct access *b)
{
    enum access_kind kind = kind_in_pass(walk, a);
    return kind == kind_in_pass(walk, b) && kind != ACCESS_WRITE &&
           (kind == ACCESS_READ || commuting_class(walk->trace, a) == commuting_class(walk->trace, b));
}

/* A task's reads come before its writes, so that a task that does both is named for the stale data that it reads. */
static inline uint64_t replay_key(const struct keyed *item, enum access_kind kind)
{
    return (uint64_t)ITEM_POSITION(item) << 2 | (kind == ACCESS_WRITE ? 3 : kind);
}

/* A step of `replay_order` is a replay_key, and below it the item. */
static inline uint32_t position_in(uint64_t step)
{
    return (uint32_t)(step >> 34);
}

#endif
