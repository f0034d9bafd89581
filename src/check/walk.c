/* An access is retired once a later one stands in for it: whatever would conflict with the earlier also conflicts
 * with the later, which is either ordered after it or reported. */
#include "check/walk.h"

enum {
    QUICK_STEPS = 32,      /* a longer comparison waits until the pair is known to be unordered */
    MIN_PENDING = 1 << 16, /* pairs kept before they are settled */
    PENDING_IN_CROWDS = 1 << 11,
    STAND_INS = 16,
};

struct asker {
    struct walk *walk;
    const struct keyed *items; /* the cluster's */
    uint32_t item, position;
    struct region region;
    bool overwrites;
    uint64_t visits;
    size_t stand_in_count;
    uint32_t *stand_ins; /* the latest items that it has met, latest first */
};

static bool are_wrap_mates(const struct walk *walk, uint32_t a, uint32_t b)
{
    for (uint32_t mate = walk->wrap_mates[a]; mate != a; mate = walk->wrap_mates[mate])
        if (mate == b)
            return true;
    return false;
}

static void offer_stand_in(struct asker *asker, uint32_t item)
{
    size_t place = LESSER(asker->stand_in_count, STAND_INS - 1);
    uint32_t position = ITEM_POSITION(&asker->items[item]);
    if (asker->stand_in_count == STAND_INS && ITEM_POSITION(&asker->items[asker->stand_ins[place]]) >= position)
        return;
    asker->stand_in_count = place + 1;
    for (; place > 0 && ITEM_POSITION(&asker->items[asker->stand_ins[place - 1]]) < position; place--)
        asker->stand_ins[place] = asker->stand_ins[place - 1];
    asker->stand_ins[place] = item;
}

static void meet(void *context, uint32_t earlier)
{
    struct asker *asker = context;
    struct walk *walk = asker->walk;
    const struct keyed *item = &asker->items[earlier];
    enum overlap overlap = OVERLAPPING;
    if (walk->marks[earlier] & MARK_STRIDED || asker->region.level_count)
        overlap = regions_overlap(live_set_remainder(&walk->live, earlier), asker->region, QUICK_STEPS, NULL);
    asker->visits++;
    if (overlap == APART)
        return;
    uint32_t position = ITEM_POSITION(item);
    bool stands_alone = walk->marks[earlier] & MARK_STANDS_ALONE;
    if (asker->overwrites && !stands_alone)
        live_set_overwrite(&walk->live, earlier, asker->region);
    if (position == asker->position || (stands_alone && are_wrap_mates(walk, position, asker->position)))
        return;
    if (overlap == OVERLAPPING && !stands_alone && walk->seeks_stand_ins)
        offer_stand_in(asker, earlier);

    bool belongs_to_pass =
        walk->pass != PASS_MAYBE_ATOMIC ||
        same_allocation(walk->trace, item_access(walk, item), item_access(walk, &asker->items[asker->item]));
    if (belongs_to_pass && !reach_is_plain(walk->reach, position, asker->position))
        arrput(walk->pairs, ((struct pair){walk->first_item + earlier, walk->first_item + asker->item}));
}

/* True if the asker has also met a later access that `earlier` is, or will be reported as not, ordered before. */
static bool has_stand_in(const struct asker *asker, uint32_t earlier)
{
    struct walk *walk = asker->walk;
    const struct keyed *item = &asker->items[earlier];
    bool found = false, stands_alone = walk->marks[earlier] & MARK_STANDS_ALONE;
    for (size_t i = 0; i < asker->stand_in_count; i++) {
        const struct keyed *later = &asker->items[asker->stand_ins[i]];
        if (ITEM_POSITION(later) <= ITEM_POSITION(item))
            break;
        bool conflicts = !stands_alone && !commute(walk, item_access(walk, item), item_access(walk, later));
        if ((!conflicts && !reach_is_evident(walk->reach, ITEM_POSITION(item), ITEM_POSITION(later))) ||
            regions_overlap(item_region(walk, item), item_region(walk, later), QUICK_STEPS, NULL) != OVERLAPPING)
            continue;
        found = true;
        /* That write never met it if the spine ordered the two. */
        if (conflicts && (walk->marks[asker->stand_ins[i]] & MARK_KIND) == ACCESS_WRITE &&
            is_live(&walk->live, earlier))
            live_set_overwrite(&walk->live, earlier, item_region(walk, later));
    }
    return found;
}

static void search_live_set(struct asker *asker, enum access_kind kind, uint32_t leaves_spine)
{
    struct walk *walk = asker->walk;
    const struct access *access = item_access(walk, &asker->items[asker->item]);
    uint64_t commutes_in = kind == ACCESS_ATOMIC ? commuting_class(walk->trace, access) : UINT64_MAX;
    size_t kept = arrlenu(walk->pairs);
    live_set_search(&walk->live, &(struct live_query){asker->region, kind, commutes_in, leaves_spine, meet, asker});
    for (size_t i = kept; i < arrlenu(walk->pairs); i++)
        if (!has_stand_in(asker, walk->pairs[i].first - walk->first_item))
            walk->pairs[kept++] = walk->pairs[i];
    arrtruncate(walk->pairs, kept);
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
    if (earlier >= walk->item_count || !is_live(&walk->live, earlier) || walk->marks[earlier] & MARK_STANDS_ALONE)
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
    uint16_t marks = walk->marks[item];
    enum access_kind kind = marks & MARK_KIND;
    bool stands_in = marks & MARK_STORED && !(marks & MARK_STANDS_ALONE);
    uint32_t stand_ins[STAND_INS];
    struct asker asker = {.walk = walk,
                          .items = items,
                          .item = item,
                          .position = ITEM_POSITION(&items[item]),
                          .region = access_region(walk->trace, access),
                          .overwrites = stands_in && kind == ACCESS_WRITE,
                          .stand_ins = stand_ins};

    if (marks & MARK_STARTS_GROUP && !(marks & MARK_STARTS_REGION))
        retire_group_before(walk, group_start(walk, item - 1));
    if (marks & MARK_ASKS)
        search_live_set(&asker, kind, spine->leaves[asker.position]);
    if (kind == ACCESS_WRITE)
        retire_group_before(walk, item);
    else if (stands_in)
        retire_chain_mate(&asker);
    if (marks & MARK_SERVED)
        live_set_add(&walk->live, item, asker.region, spine->joins[asker.position]);
    return asker.visits;
}

static void prefetch_ahead_of(const struct walk *walk, const uint64_t *key)
{
    const struct graph *graph = walk->graph;
    live_set_prefetch(&walk->live, (uint32_t)key[LOOK_AHEAD]);
    __builtin_prefetch(&graph->predecessor_starts[position_in(key[LOOK_AHEAD])]);
    __builtin_prefetch(&graph->predecessors[graph->predecessor_starts[position_in(key[LOOK_AHEAD / 2])]]);
}

bool replay_cluster(struct walk *walk, struct replay replay)
{
    size_t pairs_before = arrlenu(walk->pairs), most_pending = GREATER(MIN_PENDING, walk->graph->size);
    size_t pending = replay.thins_crowds ? MIN_PENDING : most_pending;
    walk->seeks_stand_ins = !replay.thins_crowds;
    live_set_clear(&walk->live);
    for (const uint64_t *key = walk->replay_order, *end = key + replay.item_count; key < end; key++) {
        if (key + LOOK_AHEAD < end)
            prefetch_ahead_of(walk, key);
        size_t pair_count = arrlenu(walk->pairs);
        uint64_t visits = replay_item(walk, replay.spine, (uint32_t)*key);
        visits -= replay.thins_crowds ? arrlenu(walk->pairs) - pair_count : 0;
        if (visits > FEW_VISITS && (replay.allowance -= (int64_t)visits) < 0) {
            arrtruncate(walk->pairs, pairs_before);
            return false;
        }
        /* Pairs are cheapest to settle in bulk, but where one crowd was found the next is best thinned early. */
        if (arrlenu(walk->pairs) > pending) {
            pending = settle_pairs(walk, true) ? PENDING_IN_CROWDS : LESSER(2 * pending, most_pending);
            pairs_before = 0;
        }
    }
    return true;
}
