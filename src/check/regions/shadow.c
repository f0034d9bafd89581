#include "check/regions/shadow.h"

void shadow_start(struct shadow *shadow, const struct reach *reach, struct leaf *leaves, uint32_t count)
{
    shadow->reach = reach;
    shadow->leaves = leaves;
    shadow->height = 0;
    do {
        count = (count + FAN_OUT - 1) / FAN_OUT;
        shadow->level_starts[shadow->height + 1] = shadow->level_starts[shadow->height] + count;
        shadow->height++;
    } while (count > 1);
    arrresize(shadow->branches, shadow->level_starts[shadow->height]);
    FOR_EACH (branch, shadow->branches)
        branch->live = 0;
}

void shadow_release(struct shadow *shadow)
{
    arrrelease(shadow->branches);
    arrrelease(shadow->folds);
}

static void outline_leaf(const struct shadow *shadow, uint32_t leaf, struct group *group)
{
    group->outline.first = shadow->leaves[leaf].first;
    group->outline.last = shadow->leaves[leaf].last;
    if (arrlenu(shadow->folds))
        memcpy(group->outline.folds, shadow->folds[leaf], sizeof group->outline.folds);
    else
        group->outline.folds[0].pitch = 0;
}

static void finish_leaf_group(const struct shadow *shadow, uint32_t leaf, struct group *group)
{
    group->frontier = frontier_of(shadow->reach, leaf_position(&shadow->leaves[leaf]));
    group->class = shadow->leaves[leaf].class;
}

static void add_to_branch(struct branch *branch, uint32_t child, const struct group *added)
{
    if (branch->live) {
        widen_outline(&branch->group.outline, &added->outline);
        widen_frontier(&branch->group.frontier, added->frontier);
        branch->group.class = branch->group.class == added->class ? added->class : MIXED_CLASSES;
    } else {
        branch->group = *added;
        branch->is_stale = false;
    }
    branch->live |= (uint8_t)(1U << child % FAN_OUT);
}

void shadow_add(struct shadow *shadow, uint32_t leaf)
{
    struct group alone;
    outline_leaf(shadow, leaf, &alone);
    finish_leaf_group(shadow, leaf, &alone);
    for (uint32_t level = 0, child = leaf; level < shadow->height; level++, child /= FAN_OUT)
        add_to_branch(shadow_branch(shadow, level, child / FAN_OUT), child, &alone);
}

static void shrink_branch(struct branch *branch, uint32_t child, bool is_gone)
{
    branch->live &= (uint8_t) ~((unsigned)is_gone << child % FAN_OUT);
    branch->is_stale = true;
}

void shadow_remove(struct shadow *shadow, uint32_t leaf)
{
    bool is_gone = true;
    for (uint32_t level = 0, child = leaf; level < shadow->height; level++, child /= FAN_OUT) {
        struct branch *branch = shadow_branch(shadow, level, child / FAN_OUT);
        shrink_branch(branch, child, is_gone);
        is_gone = !branch->live;
    }
}

static void refresh(struct shadow *shadow, uint32_t level, uint32_t index)
{
    struct branch *branch = shadow_branch(shadow, level, index), fresh = {0};
    FOR_EACH_CHILD (child, index, branch->live) {
        struct group alone;
        if (level == 0) {
            outline_leaf(shadow, child, &alone);
            finish_leaf_group(shadow, child, &alone);
        }
        add_to_branch(&fresh, child, level ? &shadow_branch(shadow, level - 1, child)->group : &alone);
    }
    *branch = fresh;
}

enum { MET_LEAF = 1, SHRANK = 2, IS_GONE = 4 };

static unsigned search_leaf(struct shadow *shadow, struct shadow_search *search, uint32_t leaf)
{
    struct group alone;
    outline_leaf(shadow, leaf, &alone);
    if (shadow->leaves[leaf].expires < search->time)
        return SHRANK | IS_GONE;
    if (!folds_meet(&search->probe, &alone.outline))
        return 0;
    finish_leaf_group(shadow, leaf, &alone);
    enum meeting meeting = search->meet(search, &shadow->leaves[leaf], &alone);
    search->has_ended |= meeting == END_SEARCH;
    return MET_LEAF | (meeting == DROP_LEAF ? SHRANK | IS_GONE : meeting == TRIM_LEAF ? SHRANK : 0);
}

static bool is_skipped(const struct shadow *shadow, struct shadow_search *search, const struct branch *branch)
{
    const struct group *group = &branch->group;
    return past_holds(&search->past, group->frontier) || !folds_meet(&search->probe, &group->outline) ||
           search->skips(search, group, (uint32_t)(branch - shadow->branches));
}

static bool is_near(const struct shadow_search *search, uint64_t first, uint64_t last, uint32_t class)
{
    bool is_ignored = (class < 64) & (search->skipped_classes >> class % 64);
    return (first <= search->probe.last) & (last >= search->probe.region.begin) & !is_ignored;
}

/* Most children fail the cheapest tests, at random, so those are made without a jump that could be mispredicted. */
static unsigned near_children(const struct shadow *shadow, const struct shadow_search *search, uint32_t level,
                              uint32_t index)
{
    unsigned near = 0, live = shadow_branch(shadow, level, index)->live;
    if (level == 0) {
        FOR_EACH_CHILD (child, index, live) {
            const struct leaf *leaf = &shadow->leaves[child];
            near |= (unsigned)is_near(search, leaf->first, leaf->last, leaf->class) << child % FAN_OUT;
        }
        return near;
    }
    const struct branch *children = shadow_branch(shadow, level - 1, index * FAN_OUT);
    for (; live; live &= live - 1) {
        const struct group *group = &children[__builtin_ctz(live)].group;
        unsigned is_ordered = spine_holds(&search->past, group->frontier);
        near |= live & -live & (is_ordered - 1) &
                -(unsigned)is_near(search, group->outline.first, group->outline.last, group->class);
    }
    return near;
}

static unsigned search_branch(struct shadow *shadow, struct shadow_search *search, uint32_t level, uint32_t index)
{
    struct branch *branch = shadow_branch(shadow, level, index);
    unsigned outcome = 0;
    FOR_EACH_CHILD (child, index, near_children(shadow, search, level, index)) {
        struct branch *below = level ? shadow_branch(shadow, level - 1, child) : NULL;
        if (below && is_skipped(shadow, search, below))
            continue;
        unsigned found = below ? search_branch(shadow, search, level - 1, child) : search_leaf(shadow, search, child);
        if (found & SHRANK)
            shrink_branch(branch, child, below ? !below->live : found & IS_GONE);
        outcome |= found;
        if (search->has_ended)
            break;
    }
    /* Tightening a group pays only once it has misled a search. */
    if (!branch->is_stale || outcome & MET_LEAF)
        return outcome;
    refresh(shadow, level, index);
    return SHRANK;
}

void shadow_find(struct shadow *shadow, struct shadow_search *search)
{
    const struct branch *root = shadow_branch(shadow, shadow->height - 1, 0);
    if (root->live && is_near(search, root->group.outline.first, root->group.outline.last, root->group.class) &&
        !is_skipped(shadow, search, root))
        search_branch(shadow, search, shadow->height - 1, 0);
}
