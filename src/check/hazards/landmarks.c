#include "check/hazards/landmarks.h"

enum { MOST_LANDMARKS = 1 << 13, MOST_SHARED_PREDECESSORS = 3 };

void clear_landmarks(struct landmarks *landmarks)
{
    arrclear(landmarks->keys);
    arrrelease(landmarks->sets);
    sweep_release(&landmarks->sweep);
    landmarks->most = SWEEP_TARGETS;
}

static uint64_t key_of(const struct graph *graph, uint32_t position)
{
    return (uint64_t)graph->chains[position] << 32 | position;
}

/* Tasks that are each a chain of their own, as after a fork, are served by the predecessors that they share. */
static void choose_landmarks(struct landmarks *landmarks, const struct graph *graph, const uint64_t *steps,
                             size_t count)
{
    uint64_t *keys = NULL;
    uint32_t *chains = NULL;
    arrgrow_zeroed(landmarks->chain_marks, graph->size);
    for (size_t i = 0; i < count && arrlenu(chains) < landmarks->most; i++) {
        uint32_t position = step_position(steps[i]), chain = graph->chains[position];
        uint32_t *mark = &landmarks->chain_marks[chain];
        if (*mark < arrlenu(chains) && chains[*mark] == chain)
            continue;
        *mark = (uint32_t)arrlenu(chains);
        arrput(chains, chain);
        arrput(keys, key_of(graph, position));
        const uint32_t *starts = &graph->predecessor_starts[position];
        for (uint32_t edge = starts[1]; edge-- > starts[0] && starts[1] - edge <= MOST_SHARED_PREDECESSORS;)
            if (graph->chains[graph->predecessors[edge]] != chain)
                arrput(keys, key_of(graph, graph->predecessors[edge]));
    }
    if (arrlenu(chains) == landmarks->most)
        landmarks->most = LESSER(4 * landmarks->most, MOST_LANDMARKS);
    arrfree(chains);
    sort_keys(keys, arrlenu(keys));
    FOR_EACH (key, keys)
        if (key == keys || *key != key[-1])
            arrput(landmarks->keys, *key);
    arrfree(keys);
}

static bool is_labelled(const struct landmarks *landmarks, uint32_t branch)
{
    return landmarks->rows[branch] < arrlenu(landmarks->labelled) &&
           landmarks->labelled[landmarks->rows[branch]] == branch;
}

struct labelling {
    struct landmarks *landmarks;
    const struct shadow *shadow;
    struct past common; /* to all landmarks */
    uint32_t earliest;  /* of the leaves that are not in it */
};

static bool is_open(const struct labelling *labelling, uint32_t leaf)
{
    uint32_t position = leaf_position(&labelling->shadow->leaves[leaf]);
    return !past_holds(&labelling->common, frontier_of(labelling->shadow->reach, position));
}

static void list_branches(struct labelling *labelling, uint32_t level, uint32_t index)
{
    const struct shadow *shadow = labelling->shadow;
    const struct branch *branch = shadow_branch(shadow, level, index);
    if (past_holds(&labelling->common, branch->group.frontier))
        return;
    FOR_EACH_CHILD(child, index, branch->live)
    if (level > 0)
        list_branches(labelling, level - 1, child);
    else if (is_open(labelling, child))
        labelling->earliest = LESSER(labelling->earliest, leaf_position(&shadow->leaves[child]));
    labelling->landmarks->rows[branch - shadow->branches] = (uint32_t)arrlenu(labelling->landmarks->labelled);
    arrput(labelling->landmarks->labelled, (uint32_t)(branch - shadow->branches));
}

static void label_branch(const struct labelling *labelling, uint32_t number, uint32_t block)
{
    const struct landmarks *landmarks = labelling->landmarks;
    const struct shadow *shadow = labelling->shadow;
    uint32_t level = 0;
    while (number >= shadow->level_starts[level + 1])
        level++;
    target_set set = ~(target_set){0};
    FOR_EACH_CHILD(child, number - shadow->level_starts[level], shadow->branches[number].live)
    {
        if (level == 0 && is_open(labelling, child)) {
            const target_set *swept = swept_targets(&landmarks->sweep, leaf_position(&shadow->leaves[child]));
            set &= swept ? *swept : (target_set){0};
        } else if (level > 0 && is_labelled(landmarks, shadow->level_starts[level - 1] + child)) {
            set &=
                landmarks
                    ->sets[landmarks->rows[shadow->level_starts[level - 1] + child] * landmarks->block_count + block];
        }
    }
    landmarks->sets[landmarks->rows[number] * landmarks->block_count + block] = set;
}

int64_t place_landmarks(struct landmarks *landmarks, const struct shadow *shadow, const uint64_t *steps,
                        size_t step_count, int64_t budget)
{
    const struct graph *graph = shadow->reach->graph;
    landmarks->placed_at = step_position(*steps);
    arrclear(landmarks->keys);
    choose_landmarks(landmarks, graph, steps, LESSER(step_count, (size_t)budget));
    uint32_t count = (uint32_t)arrlenu(landmarks->keys);

    struct labelling labelling = {landmarks, shadow, {.leaves = NO_POSITION}, landmarks->placed_at};
    FOR_EACH (key, landmarks->keys)
        if ((uint32_t)*key >= landmarks->placed_at)
            labelling.common.leaves = LESSER(labelling.common.leaves, shadow->reach->spine.leaves[(uint32_t)*key]);
    landmarks->leaves = labelling.common.leaves;
    arrclear(landmarks->labelled);
    arrgrow_zeroed(landmarks->rows, arrlenu(shadow->branches));
    list_branches(&labelling, shadow->height - 1, 0);
    landmarks->block_count = (count + SWEEP_TARGETS - 1) / SWEEP_TARGETS;
    int64_t left = budget - (int64_t)(arrlenu(landmarks->labelled) * landmarks->block_count * FAN_OUT);
    if (left >= 0)
        arrresize(landmarks->sets, arrlenu(landmarks->labelled) * landmarks->block_count);

    for (uint32_t block = 0; block < landmarks->block_count && left >= 0; block++) {
        struct target targets[SWEEP_TARGETS];
        unsigned size = LESSER(count - block * SWEEP_TARGETS, SWEEP_TARGETS);
        for (unsigned i = 0; i < size; i++) {
            uint32_t position = (uint32_t)landmarks->keys[block * SWEEP_TARGETS + i];
            targets[i] = (struct target){position, LESSER(position, labelling.earliest)};
        }
        left = sweep_back(&landmarks->sweep, graph, targets, size, left);
        for (size_t row = 0; row < arrlenu(landmarks->labelled) && left >= 0; row++)
            label_branch(&labelling, landmarks->labelled[row], block);
    }
    if (left < 0)
        arrclear(landmarks->keys);
    return budget - left;
}

void find_passed_landmarks(const struct landmarks *landmarks, const struct past *past, struct passed_landmarks *passed)
{
    passed->count = 0;
    for (uint32_t i = 0; arrlenu(landmarks->keys) && past->leaves >= landmarks->leaves && i < past->anchor_count; i++) {
        uint64_t key = (uint64_t)past->anchors[i].chain << 32 | past->anchors[i].position;
        size_t after = lower_bound(landmarks->keys, arrlenu(landmarks->keys), sizeof key, key + 1);
        if (after > 0 && landmarks->keys[after - 1] >> 32 == key >> 32)
            passed->numbers[passed->count++] = (uint32_t)after - 1;
    }
}

bool precedes_landmark(const struct landmarks *landmarks, const struct passed_landmarks *passed, uint32_t branch,
                       struct frontier frontier)
{
    if (!passed->count || frontier.latest >= landmarks->placed_at || !is_labelled(landmarks, branch))
        return false;
    const target_set *sets = &landmarks->sets[landmarks->rows[branch] * landmarks->block_count];
    for (uint32_t i = 0; i < passed->count; i++)
        if (has_target(&sets[passed->numbers[i] / SWEEP_TARGETS], passed->numbers[i] % SWEEP_TARGETS))
            return true;
    return false;
}
