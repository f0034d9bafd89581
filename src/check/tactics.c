/* A replay is cheap if its spine passes between the cluster's phases, as the longest path mostly does. Where it does
 * not, the cluster is replayed several times, each time with labels that are exact for a part of it. */
#include "check/walk.h"

enum {
    VISIT_ALLOWANCE = 1 << 12,
    SMALLEST_SHARE = 128, /* of a cluster, that is worth a replay of its own */
};

/* The position of the item that comes at this step of the replay. */
static uint32_t position_at(const struct walk *walk, uint32_t step)
{
    return position_in(walk->replay_order[step]);
}

static uint16_t *marks_at(const struct walk *walk, uint32_t step)
{
    return &walk->marks[(uint32_t)walk->replay_order[step]];
}

static bool is_worth_a_replay(const struct walk *walk, size_t item_count)
{
    return item_count >= FEW_VISITS + walk->item_count / SMALLEST_SHARE;
}

static int64_t usual_allowance(const struct walk *walk)
{
    return VISIT_ALLOWANCE + (int64_t)walk->item_count;
}

/* A position's gate is the nearest at or before it that has not exactly one predecessor. All that is earlier than the
 * gate can reach the position only through it. */
static void find_gates(struct walk *walk)
{
    const struct graph *graph = walk->graph;
    for (uint32_t position = (uint32_t)arrlenu(walk->gates); position < graph->size; position++) {
        uint32_t first = graph->predecessor_starts[position], end = graph->predecessor_starts[position + 1];
        bool has_one = first < end && graph->predecessors[first] == graph->predecessors[end - 1];
        uint32_t gate = has_one ? walk->gates[graph->predecessors[first]] : position;
        arrput(walk->gates, gate);
    }
}

/* Labels the first steps as if the spine were this one position. */
static void label_by_gate(struct walk *walk, uint32_t gate, uint32_t step_count)
{
    arrresize(walk->fitted.joins, walk->graph->size);
    arrresize(walk->fitted.leaves, walk->graph->size);
    for (uint32_t step = 0; step < step_count && position_at(walk, step) < gate; step++)
        reach_ask(walk->reach, position_at(walk, step), gate);
    const bool *reaches = reach_answer(walk->reach);
    for (uint32_t step = 0; step < step_count; step++) {
        uint32_t position = position_at(walk, step);
        walk->fitted.joins[position] = position == gate || (position < gate && reaches[step]) ? 1 : UINT32_MAX;
        walk->fitted.leaves[position] = 1;
    }
}

static void set_asking(struct walk *walk, const struct keyed *first, const struct keyed *end, bool asks)
{
    for (; first < end; first++)
        *marks_at(walk, first->index) =
            (uint16_t)((*marks_at(walk, first->index) & ~MARK_ASKS) | (asks ? MARK_ASKS : 0));
}

/* Replays for the askers behind each busy gate, and leaves only the others asking. */
static void replay_gate_by_gate(struct walk *walk)
{
    find_gates(walk);
    struct keyed *askers = NULL;
    for (uint32_t step = 0; step < walk->item_count; step++)
        if (*marks_at(walk, step) & MARK_ASKS)
            arrput(askers, ((struct keyed){walk->gates[position_at(walk, step)], step, false}));
    if (!askers)
        return;
    struct keyed *all_end = askers + arrlenu(askers);
    sort_keyed(askers, arrlenu(askers));
    set_asking(walk, askers, all_end, false);

    for (struct keyed *first = askers, *end; first < all_end; first = end) {
        for (end = first; end < all_end && end->key == first->key;)
            end++;
        if (!is_worth_a_replay(walk, (size_t)(end - first)))
            continue;
        uint32_t step_count = end[-1].index + 1;
        label_by_gate(walk, (uint32_t)first->key, step_count);
        set_asking(walk, first, end, true);
        bool is_done = replay_cluster(walk, (struct replay){&walk->fitted, step_count, usual_allowance(walk), true});
        set_asking(walk, first, end, false);
        for (; is_done && first < end; first++)
            first->extra = true;
    }
    FOR_EACH (asker, askers)
        set_asking(walk, asker, asker + 1, !asker->extra);
    arrfree(askers);
}

/* Fits a spine to the items that have all of the `wanted` marks. */
static void fit_spine_to(struct walk *walk, uint16_t wanted)
{
    uint32_t first = position_at(walk, 0), last = position_at(walk, walk->item_count - 1);
    arrresize(walk->weights, walk->graph->size);
    memset(walk->weights + first, 0, ((size_t)last - first + 1) * sizeof *walk->weights);
    for (uint32_t step = 0; step < walk->item_count; step++)
        walk->weights[position_at(walk, step)] += (*marks_at(walk, step) & wanted) == wanted;
    spine_fit(&walk->fitted, walk->graph, first, last, walk->weights);
}

/* A spine is exact for the items on it, so each long chain gets a replay in which only its items are made live. The
 * rest share a last one. */
static void replay_chain_by_chain(struct walk *walk)
{
    const struct keyed *items = walk->items + walk->first_item;
    size_t size = walk->item_count * sizeof *walk->marks;
    uint16_t *waiting = memcpy(mem_realloc(NULL, size), walk->marks, size);
    for (bool is_last = false; !is_last;) {
        memcpy(walk->marks, waiting, size);
        fit_spine_to(walk, MARK_SERVED);
        uint32_t on_path = 0;
        for (uint32_t i = 0; i < walk->item_count; i++)
            on_path += waiting[i] & MARK_SERVED && on_spine(&walk->fitted, ITEM_POSITION(&items[i]));
        is_last = !is_worth_a_replay(walk, on_path);
        if (is_last)
            fit_spine_to(walk, 0);
        for (uint32_t i = 0; i < walk->item_count && !is_last; i++)
            *(on_spine(&walk->fitted, ITEM_POSITION(&items[i])) ? &waiting[i] : &walk->marks[i]) &=
                (uint16_t)~MARK_SERVED;
        if (walk->pairs_are_unordered == is_last)
            settle_pairs(walk, false);
        walk->pairs_are_unordered = !is_last;
        replay_cluster(walk, (struct replay){&walk->fitted, walk->item_count, INT64_MAX, true});
    }
    mem_free(waiting);
}

void walk_cluster(struct walk *walk, bool needs_outlines)
{
    struct keyed *items = walk->items + walk->first_item;
    arrresize(walk->replay_order, walk->item_count);
    for (uint32_t i = 0; i < walk->item_count; i++) {
        walk->replay_order[i] = replay_key(&items[i], walk->marks[i] & MARK_KIND) << 32 | i;
        walk->marks[i] |= walk->marks[i] & MARK_STORED ? MARK_SERVED : 0;
    }
    sort_high_halves(walk->replay_order, walk->item_count);
    walk->live.trace = walk->trace;
    walk->live.accesses = walk->accesses;
    live_set_build(&walk->live, items, walk->marks, walk->item_count, needs_outlines);

    struct replay usual = {&walk->reach->spine, walk->item_count, usual_allowance(walk), false};
    if (replay_cluster(walk, usual))
        return;
    if (walk->may_skip_crowds) {
        walk->complete_before = LESSER(walk->complete_before, position_at(walk, 0));
        return;
    }
    replay_gate_by_gate(walk);
    /* Fitting spines costs as much as the positions that they span, which a small cluster may not be worth. */
    usual.allowance += (position_at(walk, walk->item_count - 1) - position_at(walk, 0)) / 2;
    if (!replay_cluster(walk, usual))
        replay_chain_by_chain(walk);
}
