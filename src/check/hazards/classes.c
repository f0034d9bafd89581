#include "check/hazards/classes.h"

#define NO_CLASS UINT32_MAX

void index_holdings(struct holdings *holdings, const struct graph *graph)
{
    arrclear(holdings->by_key);
    arrclear(holdings->starts);
    for (uint32_t batch = graph->stretch.first_batch, left = graph->stretch.batch_count; left > 0; batch++, left--)
        FOR_EACH_ROW (const struct exclusion, row, &graph->trace->exclusions, batch) {
            uint32_t position = graph_position(graph, batch, (int64_t)row->task);
            if (position != NO_POSITION)
                arrput(holdings->by_key, ((struct holding){row->key, position, row->shares_work}));
        }
    if (!arrlenu(holdings->by_key))
        return;
    sort_records(holdings->by_key, arrlenu(holdings->by_key), sizeof(struct holding), leading_key, NULL);
    arrfill(holdings->starts, (size_t)graph->size + 2, 0);
    FOR_EACH (holding, holdings->by_key)
        holdings->starts[holding->position + 2]++;
    counts_to_starts(holdings->starts, (size_t)graph->size + 2);
    arrresize(holdings->by_position, arrlenu(holdings->by_key));
    FOR_EACH (holding, holdings->by_key)
        holdings->by_position[holdings->starts[holding->position + 1]++] = *holding;
}

/* The keys that an access's task holds, in ascending order. */
struct keys {
    const struct holding *first, *end;
};

static struct keys keys_of(const struct rivals *rivals, uint32_t access)
{
    const struct holdings *holdings = rivals->holdings;
    if (!arrlenu(holdings->starts))
        return (struct keys){0};
    const uint32_t *starts = &holdings->starts[rivals->list.positions[access]];
    return (struct keys){holdings->by_position + starts[0], holdings->by_position + starts[1]};
}

uint32_t batch_of(const struct rivals *rivals, uint32_t access)
{
    const struct trace *trace = rivals->list.trace;
    const struct access *row = &rivals->list.accesses[access];
    return batch_with_row(trace, access_table(trace, row), (uint32_t)access_row(trace, row));
}

struct class class_of(const struct rivals *rivals, uint32_t access)
{
    const struct access *row = &rivals->list.accesses[access];
    struct class class = {.member = access, .kind = row->kind, .is_unknown = row->unknown && !rivals->takes_doubts};
    if (row->kind == ACCESS_ATOMIC) {
        class.commutes_in = row->commuting_class;
    } else if (row->maybe_atomic && row->kind == ACCESS_WRITE && !rivals->takes_doubts) {
        struct region allocation = access_allocation(rivals->list.trace, row);
        class.kind = ACCESS_ATOMIC;
        class.commutes_in = (allocation.begin * HASH_FACTOR + allocation.span) << 3 | 4;
    }
    if (rivals->acceptance.class_of)
        class.suppression = rivals->acceptance.class_of(rivals->acceptance.context, batch_of(rivals, access), row);
    struct keys keys = keys_of(rivals, access);
    class.key_count = (uint8_t)LESSER(keys.end - keys.first, 2);
    class.is_plain = !class.is_unknown && !class.suppression && !class.key_count;
    return class;
}

static const struct holding *common_key(struct keys a, struct keys b)
{
    while (a.first != a.end && b.first != b.end && a.first->key != b.first->key)
        ++*(a.first->key < b.first->key ? &a.first : &b.first);
    return a.first != a.end && b.first != b.end ? a.first : NULL;
}

bool share_a_key(const struct rivals *rivals, uint32_t a, uint32_t b)
{
    return common_key(keys_of(rivals, a), keys_of(rivals, b));
}

/* Of a task's keys, the one that guards this data is the one that its neighbours in the cluster hold too. */
static struct holding find_guard(const struct rivals *rivals, const struct leaf *leaf, const struct leaf *end,
                                 struct holding previous)
{
    enum { NEIGHBOURS = 8 };
    struct keys own = keys_of(rivals, leaf->access);
    const struct holding *guard = common_key(own, (struct keys){&previous, &previous + 1});
    for (const struct leaf *next = leaf + 1; !guard && next < LESSER(end, leaf + NEIGHBOURS); next++)
        if (leaf_position(next) != leaf_position(leaf))
            guard = common_key(own, keys_of(rivals, next->access));
    return guard ? *guard : own.first != own.end ? *own.first : previous;
}

/* Data may be under several locks at once. A sample finds them, where a class for each set of keys would be too many.
 */
static void find_usual_keys(struct classes *classes, const struct rivals *rivals, const struct leaf *leaves,
                            uint32_t count)
{
    enum { SAMPLES = 128, MOST_USUAL_KEYS = 64 };
    arrclear(classes->usual_keys);
    for (size_t i = 0; arrlenu(rivals->holdings->starts) && count > SAMPLES && i < SAMPLES; i++)
        for (struct keys keys = keys_of(rivals, leaves[i * HASH_FACTOR % count].access); keys.first != keys.end;
             keys.first++)
            arrput(classes->usual_keys, keys.first->key);
    uint64_t *keys = classes->usual_keys;
    size_t kept = 0;
    sort_keys(keys, arrlenu(keys));
    for (size_t i = 0; i + 1 < arrlenu(keys) && kept < MOST_USUAL_KEYS; i++)
        if (keys[i] == keys[i + 1] && (!kept || keys[kept - 1] != keys[i]))
            keys[kept++] = keys[i];
    arrtruncate(classes->usual_keys, kept);
}

static uint64_t usual_keys_among(const struct classes *classes, struct keys keys)
{
    uint64_t held = 0;
    for (size_t count = arrlenu(classes->usual_keys); keys.first != keys.end; keys.first++) {
        size_t place = lower_bound(classes->usual_keys, count, sizeof *classes->usual_keys, keys.first->key);
        held |= place < count && classes->usual_keys[place] == keys.first->key ? UINT64_C(1) << place : 0;
    }
    return held;
}

static bool is_same_class(const struct rivals *rivals, const struct class *a, const struct class *b)
{
    /* Whether a region is unknown decides the rule that a suppression must name. */
    const struct access *accesses = rivals->list.accesses;
    return a->kind == b->kind && a->commutes_in == b->commutes_in && a->suppression == b->suppression &&
           a->size == b->size && a->is_unknown == b->is_unknown && a->key_count == b->key_count &&
           a->guard == b->guard && a->usual_keys == b->usual_keys &&
           (a->is_plain || accesses[a->member].unknown == accesses[b->member].unknown);
}

/* Most clusters have a few classes, which are tried in turn. Those after them go in a hash table. */
static uint32_t number_class(struct classes *classes, const struct rivals *rivals, struct class class, uint32_t most)
{
    enum { FEW_CLASSES = 4 };
    uint32_t count = (uint32_t)arrlenu(classes->all);
    for (uint32_t i = 0; i < LESSER(count, FEW_CLASSES); i++)
        if (is_same_class(rivals, &classes->all[i], &class))
            return i;
    if (count >= FEW_CLASSES) {
        size_t size = 2 * (size_t)most;
        if (count == FEW_CLASSES)
            arrfill(classes->table, size, 0xFF);
        uint64_t hash = class.commutes_in + ((uint64_t) class.suppression << 16 | class.size << 8 | class.kind);
        hash = (hash * HASH_FACTOR + class.guard) * HASH_FACTOR + class.usual_keys;
        size_t place = (hash * HASH_FACTOR >> 32) * size >> 32;
        for (; classes->table[place] != NO_CLASS; place = (place + 1) % size)
            if (is_same_class(rivals, &classes->all[classes->table[place]], &class))
                return classes->table[place];
        classes->table[place] = count;
    }
    arrput(classes->all, class);
    return count;
}

bool classify(struct classes *classes, const struct rivals *rivals, struct leaf *leaves, uint32_t count)
{
    arrclear(classes->all);
    classes->has_unknown = false;
    for (uint32_t i = 0; i < count && !rivals->takes_doubts; i++)
        classes->has_unknown |= rivals->list.accesses[leaves[i].access].unknown;
    struct holding guard = {0};
    find_usual_keys(classes, rivals, leaves, count);
    for (struct leaf *leaf = leaves; leaf < leaves + count; leaf++) {
        struct class class = class_of(rivals, leaf->access);
        if (class.key_count) {
            class.guard = (guard = find_guard(rivals, leaf, leaves + count, guard)).key;
            class.usual_keys = usual_keys_among(classes, keys_of(rivals, leaf->access));
        }
        if (classes->has_unknown)
            class.size = (uint8_t)(64 - __builtin_clzll(leaf->last - leaf->first + 1));
        leaf->class = number_class(classes, rivals, class, count);
    }
    arrrelease(classes->table);
    return arrlenu(classes->all) > 1 || classes_conflict(rivals, classes->all, classes->all);
}

bool are_excused(const struct rivals *rivals, const struct class *earlier, const struct class *later)
{
    /* Part of a region is certain to meet only an exact access that covers all of it. */
    if ((earlier->is_unknown && (later->is_unknown || later->size < earlier->size)) ||
        (later->is_unknown && earlier->size < later->size) || earlier->usual_keys & later->usual_keys ||
        (earlier->key_count && later->key_count && earlier->guard == later->guard))
        return true;
    if (!earlier->suppression || !later->suppression)
        return false;
    const struct access *accesses = rivals->list.accesses;
    bool is_vague = rivals->takes_doubts && (accesses[earlier->member].unknown || accesses[later->member].unknown);
    struct finding finding =
        hazard_of(rivals, earlier->member, later->member, is_vague ? DOUBT_UNKNOWN_REGION : DOUBT_NONE);
    return rivals->acceptance.is_suppressed(rivals->acceptance.context, &finding);
}

enum doubt doubt_between(const struct access_list *list, uint32_t first, uint32_t second)
{
    const struct trace *trace = list->trace;
    const struct access *a = &list->accesses[first], *b = &list->accesses[second];
    if (!must_meet(trace, a, b) || !must_meet(trace, b, a))
        return DOUBT_UNKNOWN_REGION;
    if (a->uncertain || b->uncertain)
        return trace->doubts.uncertain_access;
    bool are_writes = a->kind == ACCESS_WRITE && b->kind == ACCESS_WRITE;
    return are_writes && a->maybe_atomic && b->maybe_atomic && same_allocation(trace, a, b) ? trace->doubts.maybe_atomic
                                                                                            : DOUBT_NONE;
}

struct finding hazard_of(const struct rivals *rivals, uint32_t first, uint32_t second, enum doubt doubt)
{
    return hazard_between(&rivals->list.accesses[first], &rivals->list.accesses[second], batch_of(rivals, first),
                          batch_of(rivals, second), doubt);
}
