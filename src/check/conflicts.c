#include "check/walk.h"

enum {
    CROWD = 1000, /* unordered pairs between two groups, past which a barrier is advised */
};

/* An unordered pair is a `struct keyed`, which sorts by its second item, and then from the latest first item back. */
#define FIRST(conflict) ((conflict)->index)
#define SECOND(conflict) ((uint32_t)((conflict)->key >> 32))
#define NOTES(conflict) ((conflict)->extra)
enum { NOTE_DOUBT = 0xFF, NOTE_CROWDED = 1 << 9, NOTE_UNNAMED = 1 << 10 };

/* What `named` keeps of an item for the whole pass. */
enum {
    NAMED_FIRST = 1,
    NAMED_SECOND = 2,
    NAMED_IN_WARNING_SHIFT = 2,
    SPEAKS_FOR_CROWD = 1 << 4,
    SURVIVED_CROWD = 1 << 5
};

static uint32_t position_of(const struct walk *walk, uint32_t item)
{
    return ITEM_POSITION(&walk->items[item]);
}

static const struct access *access_of(const struct walk *walk, uint32_t item)
{
    return item_access(walk, &walk->items[item]);
}

static enum overlap items_overlap(const struct walk *walk, uint32_t a, uint32_t b, int64_t steps)
{
    return regions_overlap(item_region(walk, &walk->items[a]), item_region(walk, &walk->items[b]), steps, NULL);
}

static void keep_unordered(struct walk *walk)
{
    FOR_EACH (pair, walk->pairs)
        if (!walk->pairs_are_unordered)
            reach_ask(walk->reach, position_of(walk, pair->first), position_of(walk, pair->second));
    const bool *ordered = reach_answer(walk->reach);
    enum doubt usual = walk->pass == PASS_MAYBE_ATOMIC ? DOUBT_MAYBE_ATOMIC
                       : walk->pass <= PASS_EXHAUSTIVE ? walk->doubt
                                                       : DOUBT_UNKNOWN_REGION;
    FOR_EACH (pair, walk->pairs) {
        enum overlap overlap = !walk->pairs_are_unordered && *ordered++
                                   ? APART
                                   : items_overlap(walk, pair->first, pair->second, MAX_COMPARED_RUNS);
        uint64_t key = (uint64_t)pair->second << 32 | (walk->graph->size - position_of(walk, pair->first));
        if (overlap != APART)
            arrput(walk->conflicts,
                   ((struct keyed){key, pair->first, overlap == UNDECIDED ? DOUBT_TOO_MANY_RUNS : usual}));
    }
    arrrelease(walk->pairs);
}

static bool involves_wrap(const struct walk *walk, const struct keyed *conflict)
{
    return access_of(walk, FIRST(conflict))->in_wrap || access_of(walk, SECOND(conflict))->in_wrap;
}

/* Asks about every member of one wrap with every member of the other, and returns how many questions that makes. */
static size_t ask_about_mates(struct walk *walk, const struct keyed *conflict, bool only_count)
{
    size_t count = 0;
    uint32_t first = position_of(walk, FIRST(conflict)), second = position_of(walk, SECOND(conflict)), a = first;
    do {
        uint32_t b = second;
        do {
            count++;
            if (!only_count)
                reach_ask(walk->reach, LESSER(a, b), GREATER(a, b));
        } while ((b = walk->wrap_mates[b]) != second);
    } while ((a = walk->wrap_mates[a]) != first);
    return count;
}

/* Members of a wrap list each other's operands, so order between any two of them may be the order that matters. */
static void doubt_wraps(struct walk *walk)
{
    FOR_EACH (conflict, walk->conflicts)
        if (!NOTES(conflict) && involves_wrap(walk, conflict))
            ask_about_mates(walk, conflict, false);
    const bool *ordered = reach_answer(walk->reach);
    FOR_EACH (conflict, walk->conflicts)
        if (!NOTES(conflict) && involves_wrap(walk, conflict))
            for (size_t left = ask_about_mates(walk, conflict, true); left > 0; left--)
                NOTES(conflict) = *ordered++ ? DOUBT_WRAP : NOTES(conflict);
}

static size_t run_length(const struct walk *walk, const struct keyed *first)
{
    const struct keyed *conflict = first, *end = walk->conflicts + arrlenu(walk->conflicts);
    while (conflict < end && SECOND(conflict) == SECOND(first))
        conflict++;
    return (size_t)(conflict - first);
}

/* If all of one group is unordered with all of another, the product of two members' degrees is the number of pairs. */
static size_t note_crowded(struct walk *walk)
{
    size_t crowded = 0, second_degree = 0;
    FOR_EACH (conflict, walk->conflicts)
        walk->degrees[FIRST(conflict)]++;
    FOR_EACH (conflict, walk->conflicts) {
        if (conflict == walk->conflicts || SECOND(conflict) != SECOND(conflict - 1))
            second_degree = run_length(walk, conflict);
        if (second_degree * walk->degrees[FIRST(conflict)] > CROWD || walk->named[FIRST(conflict)] & SURVIVED_CROWD) {
            NOTES(conflict) |= NOTE_CROWDED;
            crowded++;
        }
    }
    FOR_EACH (conflict, walk->conflicts) {
        walk->degrees[FIRST(conflict)] = 0;
        NOTES(conflict) &= crowded > CROWD ? ~0U : ~(uint32_t)NOTE_CROWDED;
    }
    return crowded;
}

static void name_each_once(struct walk *walk)
{
    FOR_EACH (conflict, walk->conflicts) {
        if (!(NOTES(conflict) & NOTE_CROWDED))
            continue;
        unsigned shift = NOTES(conflict) & NOTE_DOUBT ? NAMED_IN_WARNING_SHIFT : 0;
        uint8_t *first = &walk->named[FIRST(conflict)], *second = &walk->named[SECOND(conflict)];
        if (!(*second >> shift & NAMED_SECOND))
            *first |= SPEAKS_FOR_CROWD;
        else if (*first >> shift & NAMED_FIRST)
            NOTES(conflict) |= NOTE_UNNAMED;
        *first |= (uint8_t)(NAMED_FIRST << shift);
        *second |= (uint8_t)(NAMED_SECOND << shift);
    }
}

/* The barrier will order a crowd before all that follows, so only those that speak for it need stay live. */
static bool thin_crowds(struct walk *walk, bool in_mid_walk)
{
    if (!arrlenu(walk->degrees)) {
        arrfill(walk->degrees, arrlenu(walk->items), 0);
        arrfill(walk->named, arrlenu(walk->items), 0);
    }
    if (note_crowded(walk) <= CROWD)
        return false;
    bool has_retired = false;
    name_each_once(walk);
    FOR_EACH (conflict, walk->conflicts) {
        bool is_as_grave_as_any = walk->pass > PASS_EXHAUSTIVE || (NOTES(conflict) & NOTE_DOUBT) == walk->doubt;
        bool retires = in_mid_walk && NOTES(conflict) & NOTE_CROWDED && is_as_grave_as_any &&
                       FIRST(conflict) >= walk->first_item && !(walk->named[FIRST(conflict)] & SPEAKS_FOR_CROWD) &&
                       is_live(&walk->live, FIRST(conflict) - walk->first_item);
        has_retired |= retires;
        if (retires)
            live_set_remove(&walk->live, FIRST(conflict) - walk->first_item);
        if (retires || NOTES(conflict) & NOTE_UNNAMED)
            walk->complete_before = LESSER(walk->complete_before, position_of(walk, FIRST(conflict)));
    }
    FOR_EACH (conflict, walk->conflicts)
        if (has_retired && NOTES(conflict) & NOTE_CROWDED)
            walk->named[FIRST(conflict)] |= SURVIVED_CROWD;
    return has_retired;
}

static uint32_t batch_of(const struct walk *walk, uint32_t item)
{
    const struct graph *graph = walk->graph;
    return graph->stretch.batch_count == 1 ? graph->stretch.first_batch
                                           : graph_batch(graph, graph->nodes[position_of(walk, item)]);
}

bool settle_pairs(struct walk *walk, bool in_mid_walk)
{
    if (!arrlenu(walk->pairs))
        return false;
    keep_unordered(walk);
    if (arrlenu(walk->wrap_mates))
        doubt_wraps(walk);
    sort_keyed(walk->conflicts, arrlenu(walk->conflicts));
    bool has_retired = arrlenu(walk->conflicts) > CROWD && thin_crowds(walk, in_mid_walk);

    FOR_EACH (conflict, walk->conflicts) {
        if (NOTES(conflict) & NOTE_UNNAMED || (walk->pass == PASS_EXHAUSTIVE && NOTES(conflict) & NOTE_DOUBT))
            continue;
        struct finding finding = hazard_between(access_of(walk, FIRST(conflict)), access_of(walk, SECOND(conflict)),
                                                batch_of(walk, FIRST(conflict)), batch_of(walk, SECOND(conflict)),
                                                NOTES(conflict) & NOTE_DOUBT);
        finding.needs_barrier = NOTES(conflict) & NOTE_CROWDED;
        arrput(*walk->findings, finding);
    }
    arrrelease(walk->conflicts);
    return has_retired;
}
