#include "check/walk.h"

static inline bool takes_part(const struct walk *walk, const struct access *access, uint32_t position)
{
    if (position == NO_POSITION)
        return false;
    if (access->is_cell && walk->trace->cells_are_by_instance) {
        const struct slot *slot = trace_slot(walk->trace, access_slot(access));
        if (!slot || !slot->has_grid)
            return false;
    }
    return walk->pass >= PASS_UNKNOWN_FIRST ||
           (!access->unknown && (walk->pass != PASS_MAYBE_ATOMIC || access->maybe_atomic));
}

/* A wrap member's conflicts may be only warnings, depending on its mates. */
static bool stands_alone(const struct walk *walk, const struct access *access)
{
    return access->in_wrap || walk->pass == PASS_EXHAUSTIVE;
}

static uint16_t role_marks(const struct walk *walk, const struct access *access)
{
    bool stored = walk->pass < PASS_UNKNOWN_FIRST || access->unknown == (walk->pass == PASS_UNKNOWN_FIRST);
    bool asks = walk->pass != PASS_UNKNOWN_SECOND || access->unknown;
    return (uint16_t)(kind_in_pass(walk, access) | (stored ? MARK_STORED : 0) | (asks ? MARK_ASKS : 0) |
                      (stands_alone(walk, access) ? MARK_STANDS_ALONE : 0));
}

static uint64_t shape_hash(struct region region, const struct access *access)
{
    uint64_t hash = (region.run << 2 | (uint64_t)access->unknown << 1 | access->in_wrap) * HASH_FACTOR;
    for (uint32_t i = 0; i < region.level_count; i++)
        hash = ((hash ^ region.levels[i].stride) * HASH_FACTOR ^ region.levels[i].count) * HASH_FACTOR;
    return hash;
}

/* Among items that begin together, puts those of one region side by side and in replay order. */
static void sort_same_begin(const struct walk *walk, struct keyed *items, size_t count)
{
    uint64_t begin = items->key;
    for (struct keyed *item = items; item < items + count; item++) {
        const struct access *access = item_access(walk, item);
        item->key =
            (shape_hash(item_region(walk, item), access) >> 42 << 32) | replay_key(item, kind_in_pass(walk, access));
    }
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = begin;
}

/* 0 for a single run, so that those come first. */
static uint64_t stride_family(struct region region)
{
    if (!region.level_count)
        return 0;
    return ((region.levels[0].stride * HASH_FACTOR ^ outer_level(region).stride) * HASH_FACTOR >> 43) + 1;
}

static void sort_by_strides(const struct walk *walk, struct keyed *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        items[i].key = stride_family(item_region(walk, &items[i]));
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = item_access(walk, &items[i])->begin;
}

static bool continues_region(const struct walk *walk, const struct keyed *item)
{
    if (item[-1].key != item->key)
        return false;
    const struct access *access = item_access(walk, item), *before = item_access(walk, item - 1);
    return !stands_alone(walk, access) && !stands_alone(walk, before) && access->unknown == before->unknown &&
           same_shape(item_region(walk, item), item_region(walk, item - 1));
}

static void prepare_cluster(struct walk *walk, bool has_mixed_strides)
{
    struct keyed *items = walk->items + walk->first_item;
    uint32_t count = walk->item_count;
    for (uint32_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && items[end].key == items[first].key;)
            end++;
        if (end - first > 1)
            sort_same_begin(walk, items + first, end - first);
    }
    if (has_mixed_strides)
        sort_by_strides(walk, items, count);

    arrresize(walk->marks, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct access *access = item_access(walk, &items[i]);
        uint16_t marks = role_marks(walk, access) | (item_region(walk, &items[i]).level_count ? MARK_STRIDED : 0);
        if (i == 0 || !continues_region(walk, &items[i]))
            marks |= MARK_STARTS_REGION | MARK_STARTS_GROUP;
        else if (!commute(walk, access, item_access(walk, &items[i - 1])))
            marks |= MARK_STARTS_GROUP;
        walk->marks[i] = marks;
    }
}

static void prefetch_item(const struct walk *walk, const struct keyed *item)
{
    __builtin_prefetch(item_access(walk, item));
    __builtin_prefetch(&walk->graph->chains[ITEM_POSITION(item)]);
    __builtin_prefetch(&walk->reach->spine.joins[ITEM_POSITION(item)]);
    __builtin_prefetch(&walk->reach->spine.leaves[ITEM_POSITION(item)]);
}

struct cluster_traits {
    bool may_conflict, has_unknown, has_strides, has_mixed_strides, has_doubtful_atomics;
};

/* Takes items from `first_item` on for as long as their spans overlap. */
static struct cluster_traits take_cluster(struct walk *walk, const struct keyed *end)
{
    const struct keyed *first = walk->items + walk->first_item, *item = first;
    const struct access *leader = item_access(walk, first);
    uint64_t family = stride_family(item_region(walk, first)), covered = first->key + 1;
    struct cluster_traits traits = {0};
    for (; item < end && item->key < covered; item++) {
        if (item + LOOK_AHEAD < end)
            prefetch_item(walk, item + LOOK_AHEAD);
        const struct access *access = item_access(walk, item);
        struct region region = access_region(walk->trace, access);
        covered = GREATER(covered, region.begin + region.span);
        traits.may_conflict |= item != first && !commute(walk, leader, access);
        traits.has_unknown |= access->unknown;
        traits.has_strides |= region.level_count > 0;
        traits.has_mixed_strides |= stride_family(region) != family;
        traits.has_doubtful_atomics |= access->maybe_atomic;
    }
    walk->item_count = (uint32_t)GREATER(item - first, 1);
    return traits;
}

/* Items are dealt into buckets of addresses, and each is sorted while it is in the cache. If few accesses reach into
 * further buckets, they get an item in each, so that no cluster need be larger than a bucket. */
enum { MOST_BUCKETS = 1 << 10, BUCKET_ITEMS = 1 << 12, ITEMS_WORTH_CUTTING = 1 << 16, ITEMS_PER_COPY = 4 };

struct buckets {
    uint64_t lowest;
    unsigned shift;
    uint32_t count;
    bool are_apart;
    uint32_t starts[MOST_BUCKETS + 2];
};

static uint32_t first_bucket(const struct buckets *buckets, const struct access *access)
{
    return (uint32_t)((access->begin - buckets->lowest) >> buckets->shift);
}

static uint32_t last_bucket(const struct walk *walk, const struct buckets *buckets, const struct access *access)
{
    if (!buckets->are_apart)
        return first_bucket(buckets, access);
    uint64_t last = access->begin - buckets->lowest + access_region(walk->trace, access).span - 1;
    return (uint32_t)LESSER(last >> buckets->shift, buckets->count - 1);
}

static void size_buckets(const struct walk *walk, struct buckets *buckets, const uint32_t *positions,
                         uint32_t access_count)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (uint32_t i = 0; i < access_count; i++)
        if (takes_part(walk, &walk->accesses[i], positions[i])) {
            lowest = LESSER(lowest, walk->accesses[i].begin);
            highest = GREATER(highest, walk->accesses[i].begin);
        }
    buckets->lowest = lowest;
    buckets->count = LESSER(access_count / BUCKET_ITEMS + 2, MOST_BUCKETS);
    for (buckets->shift = 0; (highest - lowest) >> buckets->shift >= buckets->count;)
        buckets->shift++;
    buckets->are_apart = access_count >= ITEMS_WORTH_CUTTING && highest > lowest;
}

/* False if keeping the buckets apart would take too many copies. */
static bool count_items(const struct walk *walk, struct buckets *buckets, const uint32_t *positions,
                        uint32_t access_count)
{
    memset(buckets->starts, 0, (buckets->count + 2) * sizeof *buckets->starts);
    size_t copies = 0;
    for (uint32_t i = 0; i < access_count; i++) {
        if (!takes_part(walk, &walk->accesses[i], positions[i]))
            continue;
        uint32_t bucket = first_bucket(buckets, &walk->accesses[i]),
                 last = last_bucket(walk, buckets, &walk->accesses[i]);
        if ((copies += last - bucket) > access_count / ITEMS_PER_COPY)
            return false;
        for (; bucket <= last; bucket++)
            buckets->starts[bucket + 2]++;
    }
    counts_to_starts(buckets->starts, buckets->count + 2);
    return true;
}

static void deal_items(struct walk *walk, struct buckets *buckets, const uint32_t *positions, uint32_t access_count)
{
    size_buckets(walk, buckets, positions, access_count);
    while (!count_items(walk, buckets, positions, access_count))
        buckets->are_apart = false;
    arrresize(walk->items, buckets->starts[buckets->count + 1]);
    for (uint32_t i = 0; i < access_count; i++) {
        const struct access *access = &walk->accesses[i];
        if (takes_part(walk, access, positions[i]))
            for (uint32_t bucket = first_bucket(buckets, access), last = last_bucket(walk, buckets, access);
                 bucket <= last; bucket++)
                walk->items[buckets->starts[bucket + 1]++] = (struct keyed){access->begin, i, positions[i]};
    }
}

static void walk_clusters(struct walk *walk, uint32_t first, uint32_t end)
{
    for (walk->first_item = first; walk->first_item < end; walk->first_item += walk->item_count) {
        struct cluster_traits traits = take_cluster(walk, walk->items + end);
        if (!traits.may_conflict || (walk->pass >= PASS_UNKNOWN_FIRST && !traits.has_unknown))
            continue;
        prepare_cluster(walk, traits.has_mixed_strides);
        walk_cluster(walk, traits.has_strides || traits.has_doubtful_atomics);
    }
}

void walk_pass(struct walk *walk, enum pass pass, const uint32_t *positions, uint32_t access_count)
{
    struct buckets buckets;
    walk->pass = pass;
    deal_items(walk, &buckets, positions, access_count);
    for (uint32_t *start = buckets.starts; start < buckets.starts + buckets.count; start++) {
        sort_keyed(walk->items + start[0], start[1] - start[0]);
        if (buckets.are_apart)
            walk_clusters(walk, start[0], start[1]);
    }
    if (!buckets.are_apart)
        walk_clusters(walk, 0, (uint32_t)arrlenu(walk->items));
    arrrelease(walk->marks);
    arrrelease(walk->replay_order);
    live_set_release(&walk->live);
    settle_pairs(walk, false);
    arrrelease(walk->items);
    arrrelease(walk->degrees);
    arrrelease(walk->named);
}
