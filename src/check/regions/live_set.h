/* The accesses that a later one may still conflict with, in a tree that skips whole branches: those that lie
 * elsewhere, those that commute with the asker, and those that the spine orders before it. */
#ifndef DEPVERIFY_CHECK_LIVE_SET_H
#define DEPVERIFY_CHECK_LIVE_SET_H

#include "trace/trace.h"

/* An item is a `struct keyed`: where an access begins, its place among the accesses, and its task's position. */
#define ITEM_ACCESS(item) ((item)->index)
#define ITEM_POSITION(item) ((item)->extra)

/* An item's marks start with the access_kind that it counts as. The higher bits are the caller's. */
enum { MARK_KIND = 3, MARK_STRIDED = 1 << 2, MAX_TREE_HEIGHT = 16 };

#define LONG_SPAN UINT32_MAX

struct leaf {
    uint32_t label; /* where its task joins the spine, or 0 unless it is live */
    uint32_t span;  /* what is left of it, or LONG_SPAN */
};

/* Starts out zeroed, and keeps its memory from one cluster to the next. */
struct live_set {
    const struct trace *trace;
    const struct access *accesses;
    struct keyed *items; /* their keys move up as they are trimmed */
    const uint16_t *marks;
    uint32_t count, height;
    uint32_t lowest, highest; /* no item outside them is live */
    uint32_t row_starts[MAX_TREE_HEIGHT + 1];
    struct leaf *leaves;
    struct branch *branches;
    struct outline *outlines; /* by branch; empty unless there are strides, or atomics that do not commute */
};

struct live_query {
    struct region region;
    enum access_kind kind;
    uint64_t commutes_in;
    uint32_t leaves_spine;
    void (*visit)(void *context, uint32_t item);
    void *context;
};

/* Neighbouring items should have the same strides and nearby addresses. It must be cleared before use. */
void live_set_build(struct live_set *set, struct keyed *items, const uint16_t *marks, uint32_t count,
                    bool needs_outlines);
void live_set_clear(struct live_set *set);
void live_set_release(struct live_set *set);
void live_set_add(struct live_set *set, uint32_t item, struct region region, uint32_t joins_spine);
/* Takes a written region out of a live item. Holes are not kept, so more may stay live than is really left. */
void live_set_overwrite(struct live_set *set, uint32_t item, struct region written);
struct region live_set_remainder(const struct live_set *set, uint32_t item);
/* Visits at least every live item that overlaps the query, conflicts with it, and is not ordered by the spine. */
void live_set_search(struct live_set *set, const struct live_query *query);

/* Branches above it are brought up to date by the next search that passes. */
static inline void live_set_remove(struct live_set *set, uint32_t item)
{
    set->leaves[item].label = 0;
}

static inline void live_set_prefetch(const struct live_set *set, uint32_t item)
{
    __builtin_prefetch(&set->items[item]);
    __builtin_prefetch(&set->marks[item]);
    __builtin_prefetch(&set->leaves[item]);
}

static inline bool is_live(const struct live_set *set, uint32_t item)
{
    return set->leaves[item].label != 0;
}

/* Atomic accesses commute if they agree on this: true atomics always do, doubtful ones within an allocation. */
static inline uint64_t commuting_class(const struct trace *trace, const struct access *access)
{
    if (!access->maybe_atomic)
        return 1;
    struct region allocation = access_allocation(trace, access);
    return (allocation.begin * HASH_FACTOR + allocation.span) << 2 | 2;
}

#endif
