#include "check/hazards/pairs.h"

enum { MOST_STAND_INS = 8 };

size_t keep_unordered(const struct access_list *list, struct reach *reach, struct conflict *pairs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        reach_ask(reach, list->positions[pairs[i].first], list->positions[pairs[i].second]);
    const bool *ordered = reach_answer(reach);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct conflict pair = pairs[i];
        if (ordered[i])
            continue;
        enum overlap overlap = pair.doubt ? regions_overlap(listed_region(list, pair.first),
                                                            listed_region(list, pair.second), MAX_COMPARED_RUNS, NULL)
                                          : OVERLAPPING;
        pair.doubt = overlap == UNDECIDED           ? DOUBT_TOO_MANY_RUNS
                     : reach_is_undecided(reach, i) ? DOUBT_COSTLY_ORDER
                                                    : DOUBT_NONE;
        if (overlap != APART)
            pairs[kept++] = pair;
    }
    return kept;
}

void sort_conflicts(const struct access_list *list, struct conflict *conflicts)
{
    size_t count = arrlenu(conflicts), kept = 0;
    if (count < 2)
        return;
    struct keyed *sorted = NEW_ARRAY(struct keyed, count);
    FOR_EACH (conflict, conflicts)
        sorted[kept++] = (struct keyed){conflict->second, conflict->first, conflict->doubt << 1 | conflict->is_crowded};
    sort_keyed(sorted, count);
    kept = 0;
    for (struct keyed *first = sorted, *end; first < sorted + count; first = end) {
        uint32_t second = (uint32_t)first->key;
        for (end = first; end < sorted + count && end->key == second; end++)
            end->key = (uint64_t)~list->positions[end->index] << 32 | end->index;
        sort_keyed(first, (size_t)(end - first));
        for (const struct keyed *item = first; item < end; item++) {
            if (item == first || item->key != item[-1].key)
                conflicts[kept++] = (struct conflict){item->index, second, (uint8_t)(item->extra >> 1), false};
            conflicts[kept - 1].is_crowded |= item->extra & 1;
        }
    }
    arrtruncate(conflicts, kept);
    mem_free(sorted);
}

/* True if the edge from a later access mends this pair too, as the first is before that one or is reported with it. */
static bool is_implied_by(const struct rivals *rivals, const struct reach *reach, struct conflict pair,
                          struct conflict later)
{
    const struct access_list *list = &rivals->list;
    uint32_t from = list->positions[pair.first], to = list->positions[later.first];
    if (from == to || (later.doubt && later.doubt != pair.doubt) ||
        regions_overlap(listed_region(list, pair.first), listed_region(list, later.first), QUICK_STEPS, NULL) !=
            OVERLAPPING)
        return false;
    if (reach_is_evident(reach, from, to))
        return true;
    struct class first = class_of(rivals, pair.first), stand_in = class_of(rivals, later.first);
    return first.is_plain && stand_in.is_plain && !classes_commute(&first, &stand_in);
}

void drop_implied(const struct rivals *rivals, const struct reach *reach, struct conflict *conflicts)
{
    size_t kept = 0, latest = 0;
    FOR_EACH (conflict, conflicts) {
        latest = kept && conflicts[latest].second == conflict->second ? latest : kept;
        bool is_implied = false;
        for (size_t i = latest; i < LESSER(kept, latest + MOST_STAND_INS) && !is_implied; i++)
            is_implied = is_implied_by(rivals, reach, *conflict, conflicts[i]);
        if (!is_implied)
            conflicts[kept++] = *conflict;
    }
    arrtruncate(conflicts, kept);
}

/* If all of one group is unordered with all of another, the product of two members' degrees is the number of pairs. */
static size_t mark_crowds(const struct access_list *list, struct conflict *conflicts)
{
    uint32_t *degrees = NEW_ZEROED(uint32_t, list->count);
    size_t crowded = 0;
    FOR_EACH (conflict, conflicts)
        degrees[conflict->first]++;
    for (struct conflict *first = conflicts, *end, *all = first + arrlenu(conflicts); first < all; first = end) {
        for (end = first; end < all && end->second == first->second;)
            end++;
        for (struct conflict *conflict = first; conflict < end; conflict++)
            crowded += conflict->is_crowded |= (size_t)(end - first) * degrees[conflict->first] > CROWD;
    }
    mem_free(degrees);
    return crowded;
}

void thin_crowds(const struct access_list *list, struct conflict *conflicts)
{
    enum { NAMED_FIRST = 1, NAMED_SECOND = 2 };
    if (arrlenu(conflicts) <= CROWD)
        return;
    bool has_crowd = mark_crowds(list, conflicts) > CROWD;
    uint8_t *named = NEW_ZEROED(uint8_t, list->count);
    size_t kept = 0;
    FOR_EACH (conflict, conflicts) {
        /* Being named in a warning does not keep an access from being named in an error. */
        unsigned as_first = NAMED_FIRST << (conflict->doubt ? 2 : 0), as_second = as_first * NAMED_SECOND;
        conflict->is_crowded &= has_crowd;
        if (conflict->is_crowded && named[conflict->first] & as_first && named[conflict->second] & as_second)
            continue;
        named[conflict->first] |= conflict->is_crowded ? as_first : 0;
        named[conflict->second] |= conflict->is_crowded ? as_second : 0;
        conflicts[kept++] = *conflict;
    }
    arrtruncate(conflicts, kept);
    mem_free(named);
}
