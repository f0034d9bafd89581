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

static void lose_child(struct branch *branch, uint32_t child, bool is_gone)
{
    branch->live &= (uint8_t) ~((unsigned)is_gone << child % FAN_OUT);
    branch->is_stale = true;
}

void shadow_remove(struct shadow *shadow, uint32_t leaf)
{
    bool is_gone = true;
    for (uint32_t level = 0, child = leaf; level < shadow->height; level++, child /= FAN_OUT) {
        struct branch *branch = shadow_branch(shadow, level, child / FAN_OUT);
        lose_child(branch, child, is_gone);
        is_gone = !branch->live;
    }
}

static void refresh(struct shadow *shadow, uint32_t level, uint32_t index)
{
    struct branch *branch = shadow_branch(shadow, level, index), fresh = {0};
    FOR_EACH_CHILD(child, index, branch->live)
    {
        struct group alone;
        if (level == 0) {
            outline_leaf(shadow, child, &alone);
            finish_leaf_group(shadow, child, &alone);
        }
        add_to_branch(&fresh, child, level ? &shadow_branch(shadow, level - 1, child)->group : &alone);
    }
    *branch = fresh;
}

enum { MET_LEAF = 1, LOST_LEAF = 2 };

static unsigned search_leaf(struct shadow *shadow, struct shadow_search *search, uint32_t leaf)
{
    struct group alone;
    outline_leaf(shadow, leaf, &alone);
    if (shadow->leaves[leaf].expires < search->time)
        return LOST_LEAF;
    if (!probe_meets(&search->probe, &alone.outline))
        return 0;
    finish_leaf_group(shadow, leaf, &alone);
    enum meeting meeting = search->meet(search, &shadow->leaves[leaf], &alone);
    search->has_ended |= meeting == END_SEARCH;
    return meeting == DROP_LEAF ? MET_LEAF | LOST_LEAF : MET_LEAF;
}

static unsigned search_branch(struct shadow *shadow, struct shadow_search *search, uint32_t level, uint32_t index)
{
    struct branch *branch = shadow_branch(shadow, level, index);
    unsigned outcome = 0;
    FOR_EACH_CHILD(child, index, branch->live)
    {
        struct branch *below = level ? shadow_branch(shadow, level - 1, child) : NULL;
        if (below && (!probe_meets(&search->probe, &below->group.outline) ||
                      search->skips(search, &below->group, (uint32_t)(below - shadow->branches))))
            continue;
        unsigned found = below ? search_branch(shadow, search, level - 1, child) : search_leaf(shadow, search, child);
        if (found & LOST_LEAF)
            lose_child(branch, child, !below || !below->live);
        outcome |= found;
        if (search->has_ended)
            break;
    }
    /* Tightening a group pays only once it has misled a search. */
    if (!branch->is_stale || outcome & MET_LEAF)
        return outcome;
    refresh(shadow, level, index);
    return LOST_LEAF;
}

void shadow_find(struct shadow *shadow, struct shadow_search *search)
{
    search_branch(shadow, search, shadow->height - 1, 0);
}
