/* An access is retired once a later one stands in for it: whatever would conflict with the earlier also conflicts
 * with the later, which is either ordered after it or reported. */
#include "check/walk.h"

enum {
    QUICK_STEPS = 32,      /* a longer comparison waits until the pair is known to be unordered */
    MIN_PENDING = 1 << 16, /* pairs kept before they are settled */
    FEW_VISITS = 32,       /* for one asker */
    VISIT_ALLOWANCE = 1 << 12,
    SMALLEST_SHARE = 128, /* of a cluster, that is worth a walk of its own */
};

struct asker {
    struct walk *walk;
    const struct keyed *items; /* the cluster's */
    uint32_t item, position;
    struct region region;
    bool retires_what_it_covers;
    uint64_t visits;
};

static bool are_wrap_mates(const struct walk *walk, uint32_t a, uint32_t b)
{
    for (uint32_t mate = walk->wrap_mates[a]; mate != a; mate = walk->wrap_mates[mate])
        if (mate == b)
            return true;
    return false;
}

static void meet(void *context, uint32_t earlier)
{
    struct asker *asker = context;
    struct walk *walk = asker->walk;
    const struct keyed *item = &asker->items[earlier];
    struct region region = item_region(walk, item);
    asker->visits++;
    if (regions_overlap(region, asker->region, QUICK_STEPS, NULL) == APART)
        return;
    bool in_wrap = walk->marks[earlier] & MARK_IN_WRAP;
    if (asker->retires_what_it_covers && !in_wrap && region_covers(asker->region, region))
        live_set_remove(&walk->live, earlier);

    uint32_t position = ITEM_POSITION(item);
    if (position == asker->position || reach_is_plain(walk->reach, position, asker->position) ||
        (in_wrap && are_wrap_mates(walk, position, asker->position)))
        return;
    if (walk->pass == PASS_MAYBE_ATOMIC &&
        !same_allocation(walk->trace, item_access(walk, item), item_access(walk, &asker->items[asker->item])))
        return;
    arrput(walk->pairs, ((struct pair){walk->first_item + earlier, walk->first_item + asker->item}));
}

static uint32_t group_start(const struct walk *walk, uint32_t item)
{
    while (!(walk->marks[item] & MARK_STARTS_GROUP))
        item--;
    return item;
}

static void retire_group_before(struct walk *walk, uint32_t start)
{
    if (!(walk->marks[start] & MARK_STARTS_REGION))
        for (uint32_t item = group_start(walk, start - 1); item < start; item++)
            live_set_remove(&walk->live, item);
}

/* Of the readers, or the atomics, that one stream makes to a region, only the last matters to what comes later. */
static void retire_chain_mate(const struct asker *asker)
{
    struct walk *walk = asker->walk;
    uint32_t chain = walk->graph->chains[asker->position], earlier = walk->last_on_chain[chain];
    walk->last_on_chain[chain] = asker->item;
    if (earlier >= walk->item_count || !walk->live.labels[earlier] || walk->marks[earlier] & MARK_IN_WRAP)
        return;
    const struct keyed *item = &asker->items[earlier];
    if (walk->graph->chains[ITEM_POSITION(item)] == chain &&
        commute(walk, item_access(walk, item), item_access(walk, &asker->items[asker->item])) &&
        region_covers(asker->region, item_region(walk, item)))
        live_set_remove(&walk->live, earlier);
}

/* Returns how many live items it had to look at. */
static uint64_t replay_item(struct walk *walk, const struct spine *spine, uint32_t item)
{
    const struct keyed *items = walk->items + walk->first_item;
    const struct access *access = item_access(walk, &items[item]);
    uint8_t marks = walk->marks[item];
    enum access_kind kind = marks & MARK_KIND;
    bool stands_in = marks & MARK_STORED && !(marks & MARK_IN_WRAP);
    struct asker asker = {walk,
                          items,
                          item,
                          ITEM_POSITION(&items[item]),
                          access_region(walk->trace, access),
                          stands_in && kind == ACCESS_WRITE,
                          0};

    if (marks & MARK_STARTS_GROUP && !(marks & MARK_STARTS_REGION))
        retire_group_before(walk, group_start(walk, item - 1));
    if (marks & MARK_ASKS) {
        uint64_t commutes_in = kind == ACCESS_ATOMIC ? commuting_class(walk->trace, access) : UINT64_MAX;
        live_set_search(&walk->live, &(struct live_query){asker.region, kind, commutes_in,
                                                          spine->leaves[asker.position], meet, &asker});
    }
    if (kind == ACCESS_WRITE)
        retire_group_before(walk, item);
    else if (stands_in)
        retire_chain_mate(&asker);
    if (marks & MARK_SERVED)
        live_set_add(&walk->live, item, spine->joins[asker.position]);
    return asker.visits;
}

/* False if it gave up because askers had to look at more than `allowance` items in crowds. */
static bool replay_cluster(struct walk *walk, const struct spine *spine, uint64_t allowance)
{
    size_t pairs_before = arrlenu(walk->pairs), most_pending = GREATER(MIN_PENDING, walk->graph->size);
    uint64_t crowded_visits = 0;
    FOR_EACH (key, walk->replay_order) {
        uint64_t visits = replay_item(walk, spine, (uint32_t)*key);
        if (visits > FEW_VISITS && (crowded_visits += visits) > allowance) {
            arrresize(walk->pairs, pairs_before);
            return false;
        }
        if (arrlenu(walk->pairs) > most_pending) {
            settle_pairs(walk, true);
            pairs_before = 0;
        }
    }
    return true;
}

/* Fits a spine to the items that have all of the `wanted` marks. */
static void fit_spine_to(struct walk *walk, uint8_t wanted, uint32_t first, uint32_t last)
{
    arrresize(walk->weights, walk->graph->size);
    memset(walk->weights + first, 0, ((size_t)last - first + 1) * sizeof *walk->weights);
    for (uint32_t i = 0; i < walk->item_count; i++)
        walk->weights[ITEM_POSITION(&walk->items[walk->first_item + i])] += (walk->marks[i] & wanted) == wanted;
    spine_fit(&walk->fitted, walk->graph, first, last, walk->weights);
}

/* The longest path does not pass between this cluster's phases, as when streams wait for each other with no common
 * join. A spine is exact for the items on it, so each long chain gets a walk of its own; the rest share a last one. */
static void replay_chain_by_chain(struct walk *walk, uint32_t first, uint32_t last)
{
    const struct keyed *items = walk->items + walk->first_item;
    uint8_t *waiting = NULL;
    arrappend(waiting, walk->marks, walk->item_count);
    for (bool is_last = false; !is_last;) {
        memcpy(walk->marks, waiting, walk->item_count);
        fit_spine_to(walk, MARK_SERVED, first, last);
        uint32_t on_path = 0;
        for (uint32_t i = 0; i < walk->item_count; i++)
            on_path += waiting[i] & MARK_SERVED && on_spine(&walk->fitted, ITEM_POSITION(&items[i]));
        is_last = on_path < FEW_VISITS + walk->item_count / SMALLEST_SHARE;
        if (is_last)
            fit_spine_to(walk, 0, first, last);
        for (uint32_t i = 0; i < walk->item_count && !is_last; i++)
            *(on_spine(&walk->fitted, ITEM_POSITION(&items[i])) ? &waiting[i] : &walk->marks[i]) &=
                (uint8_t)~MARK_SERVED;
        live_set_clear(&walk->live);
        replay_cluster(walk, &walk->fitted, UINT64_MAX);
    }
    arrfree(waiting);
}

void walk_cluster(struct walk *walk)
{
    const struct keyed *items = walk->items + walk->first_item;
    arrresize(walk->replay_order, walk->item_count);
    for (uint32_t i = 0; i < walk->item_count; i++) {
        walk->replay_order[i] = replay_key(&items[i], walk->marks[i] & MARK_KIND) << 32 | i;
        walk->marks[i] |= walk->marks[i] & MARK_STORED ? MARK_SERVED : 0;
    }
    sort_high_halves(walk->replay_order, walk->item_count);
    walk->live.trace = walk->trace;
    walk->live.accesses = walk->accesses;
    live_set_build(&walk->live, items, walk->marks, walk->item_count);

    uint32_t first = ITEM_POSITION(&items[(uint32_t)walk->replay_order[0]]);
    uint32_t last = ITEM_POSITION(&items[(uint32_t)arrlast(walk->replay_order)]);
    const uint32_t *starts = walk->graph->predecessor_starts;
    uint64_t refit_cost = (uint64_t)(last - first) + (starts[last + 1] - starts[first]) + walk->item_count;
    if (!replay_cluster(walk, &walk->reach->spine, VISIT_ALLOWANCE + 2 * refit_cost))
        replay_chain_by_chain(walk, first, last);
}
