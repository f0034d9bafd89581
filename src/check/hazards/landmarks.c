#include "check/hazards/landmarks.h"

enum { MOST_LANDMARKS = 1 << 13, ENTRY_TASKS = 3 };
#define ENTRANCE (UINT64_C(1) << 63)

/* Tasks that are each a short chain, as after a fork, cannot all have a landmark. They share one, an entrance: the
 * predecessors that they have in common, taken together. */
struct landmark {
    uint64_t key;      /* chain << 32 | position, or ENTRANCE and a hash of its members */
    uint64_t position; /* of a task that has that entrance */
};

void clear_landmarks(struct landmarks *landmarks)
{
    arrclear(landmarks->all);
    landmarks->most = SWEEP_TARGETS;
}

void landmarks_release(struct landmarks *landmarks)
{
    arrrelease(landmarks->sets);
    arrrelease(landmarks->chain_marks);
    sweep_release(&landmarks->sweep);
}

/* Adds the predecessors on other chains of a task and of the few before it, or only those of them in `among`. */
static void add_entrance(const struct graph *graph, uint32_t position, const uint64_t *among, uint64_t **members)
{
    for (uint32_t tasks = 0, before; tasks < ENTRY_TASKS && position != NO_POSITION; tasks++, position = before) {
        before = NO_POSITION;
        FOR_EACH_PREDECESSOR (predecessor, graph, position) {
            size_t place = lower_bound(among, arrlenu(among), sizeof *among, *predecessor);
            if (graph->chains[*predecessor] == graph->chains[position])
                before = *predecessor;
            else if (!among || (place < arrlenu(among) && among[place] == *predecessor))
                arrput(*members, *predecessor);
        }
    }
}

static uint64_t entrance_key(const struct landmarks *landmarks, const struct graph *graph, uint32_t position,
                             uint64_t **members)
{
    uint64_t hash = 0;
    arrclear(*members);
    if (arrlenu(landmarks->shared))
        add_entrance(graph, position, landmarks->shared, members);
    FOR_EACH (member, *members)
        hash = (hash + *member + 1) * HASH_FACTOR;
    return ENTRANCE | hash >> 1;
}

/* The first of the steps on each chain. */
static uint32_t *first_on_chains(struct landmarks *landmarks, const struct graph *graph, const uint64_t *steps,
                                 size_t count)
{
    uint32_t *firsts = NULL;
    arrgrow_zeroed(landmarks->chain_marks, graph->chain_count);
    for (size_t i = 0; i < count && arrlenu(firsts) < landmarks->most; i++) {
        uint32_t position = step_position(steps[i]), *mark = &landmarks->chain_marks[graph->chains[position]];
        if (*mark < arrlenu(firsts) && graph->chains[firsts[*mark]] == graph->chains[position])
            continue;
        *mark = (uint32_t)arrlenu(firsts);
        arrput(firsts, position);
    }
    if (arrlenu(firsts) == landmarks->most)
        landmarks->most = LESSER(4 * landmarks->most, MOST_LANDMARKS);
    return firsts;
}

static void choose_landmarks(struct landmarks *landmarks, const struct graph *graph, const uint64_t *steps,
                             size_t count)
{
    uint32_t *firsts = first_on_chains(landmarks, graph, steps, count);
    uint64_t *members = NULL;
    FOR_EACH (first, firsts)
        add_entrance(graph, *first, NULL, &members);
    sort_keys(members, arrlenu(members));
    arrclear(landmarks->shared);
    for (size_t i = 1; i < arrlenu(members); i++)
        if (members[i] == members[i - 1] && (i == 1 || members[i] != members[i - 2]))
            arrput(landmarks->shared, members[i]);

    arrclear(landmarks->all);
    FOR_EACH (first, firsts) {
        arrput(landmarks->all, ((struct landmark){(uint64_t)graph->chains[*first] << 32 | *first, *first}));
        uint64_t key = entrance_key(landmarks, graph, *first, &members);
        if (arrlenu(members))
            arrput(landmarks->all, ((struct landmark){key, *first}));
    }
    sort_pairs(landmarks->all, arrlenu(landmarks->all));
    size_t kept = 0;
    FOR_EACH (landmark, landmarks->all)
        if (!kept || landmark->key != landmarks->all[kept - 1].key)
            landmarks->all[kept++] = *landmark;
    arrtruncate(landmarks->all, kept);
    arrfree(firsts);
    arrfree(members);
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
    FOR_EACH_CHILD (child, index, branch->live)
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
    FOR_EACH_CHILD (child, number - shadow->level_starts[level], shadow->branches[number].live) {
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

static int64_t sweep_block(const struct labelling *labelling, uint32_t block, int64_t budget)
{
    struct landmarks *landmarks = labelling->landmarks;
    const struct graph *graph = labelling->shadow->reach->graph;
    struct target *targets = NULL;
    for (uint32_t i = 0; i < LESSER(arrlenu(landmarks->all) - block * SWEEP_TARGETS, SWEEP_TARGETS); i++) {
        struct landmark landmark = landmarks->all[block * SWEEP_TARGETS + i];
        arrclear(landmarks->members);
        if (landmark.key & ENTRANCE)
            entrance_key(landmarks, graph, (uint32_t)landmark.position, &landmarks->members);
        else
            arrput(landmarks->members, landmark.position);
        FOR_EACH (member, landmarks->members)
            arrput(targets, ((struct target){(uint32_t)*member, i, labelling->earliest}));
    }
    budget = sweep_back(&landmarks->sweep, graph, targets, arrlenu(targets), budget - (int64_t)arrlenu(targets));
    arrfree(targets);
    return budget;
}

int64_t place_landmarks(struct landmarks *landmarks, const struct shadow *shadow, const uint64_t *steps,
                        size_t step_count, int64_t budget)
{
    landmarks->placed_at = step_position(*steps);
    choose_landmarks(landmarks, shadow->reach->graph, steps, LESSER(step_count, (size_t)budget));
    landmarks->leaves = NO_POSITION;
    FOR_EACH (landmark, landmarks->all)
        landmarks->leaves = LESSER(landmarks->leaves, shadow->reach->spine.leaves[landmark->position]);

    struct labelling labelling = {landmarks, shadow, {.leaves = landmarks->leaves}, landmarks->placed_at};
    arrclear(landmarks->labelled);
    arrgrow_zeroed(landmarks->rows, arrlenu(shadow->branches));
    list_branches(&labelling, shadow->height - 1, 0);
    landmarks->block_count = (uint32_t)(arrlenu(landmarks->all) + SWEEP_TARGETS - 1) / SWEEP_TARGETS;
    int64_t left = budget - (int64_t)(arrlenu(landmarks->labelled) * landmarks->block_count * FAN_OUT);
    if (left >= 0)
        arrresize(landmarks->sets, arrlenu(landmarks->labelled) * landmarks->block_count);
    for (uint32_t block = 0; block < landmarks->block_count && left >= 0; block++) {
        left = sweep_block(&labelling, block, left);
        for (size_t row = 0; row < arrlenu(landmarks->labelled) && left >= 0; row++)
            label_branch(&labelling, landmarks->labelled[row], block);
    }
    if (left < 0)
        arrclear(landmarks->all);
    return budget - left;
}

/* The last landmark up to that key, or NULL. */
static const struct landmark *landmark_up_to(const struct landmarks *landmarks, uint64_t key)
{
    size_t after = lower_bound(landmarks->all, arrlenu(landmarks->all), sizeof *landmarks->all, key + 1);
    return after > 0 ? &landmarks->all[after - 1] : NULL;
}

static const struct landmark *find_entrance(struct landmarks *landmarks, const struct graph *graph, uint32_t position)
{
    uint64_t key = entrance_key(landmarks, graph, position, &landmarks->members);
    const struct landmark *landmark = landmark_up_to(landmarks, key);
    size_t count = arrlenu(landmarks->members);
    if (!landmark || landmark->key != key || !count)
        return NULL;
    add_entrance(graph, (uint32_t)landmark->position, landmarks->shared, &landmarks->members);
    const uint64_t *members = landmarks->members;
    return arrlenu(members) == 2 * count && !memcmp(members, members + count, count * sizeof *members) ? landmark
                                                                                                       : NULL;
}

void find_passed_landmarks(struct landmarks *landmarks, const struct graph *graph, const struct past *past,
                           struct passed_landmarks *passed)
{
    passed->count = 0;
    if (!arrlenu(landmarks->all) || past->leaves < landmarks->leaves)
        return;
    for (uint32_t i = 0; i < past->anchor_count; i++) {
        struct anchor anchor = past->anchors[i];
        const struct landmark *landmark = landmark_up_to(landmarks, (uint64_t)anchor.chain << 32 | anchor.position);
        if (!landmark || landmark->key >> 32 != anchor.chain)
            landmark = i == 0 ? find_entrance(landmarks, graph, anchor.position) : NULL;
        if (landmark)
            passed->numbers[passed->count++] = (uint32_t)(landmark - landmarks->all);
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
