/* An access leaves the shadow once a later one stands in for it: whatever would conflict with the earlier also
 * conflicts with the later, which either comes after it or is reported with it. For the same reason an access need not
 * look where a precedent, a like access that comes before it, has looked already. If task 1 reads rows 0-9 and task 2
 * follows it and reads rows 0-10, task 2 looks only at row 10 and at what was written after task 1. */
#include "check/hazards/walk.h"

#include "base/thresholds.h"
#include "check/regions/layout.h"

enum {
    MOST_PRECEDENTS = 8,
    LOOK_AHEAD = 8,           /* steps whose data is fetched into the cache */
    STEPS_PER_MEETING = 8,    /* a sweep follows about this many edges in the time of one meeting */
    EXACT_MEETINGS = 1 << 18, /* that a stretch may always have without any pair being sampled */
    DENSE_STEPS_PER_MEETING = 8,
    SAMPLE_PAIRS = 2,
    SAMPLE_MEETINGS = 32,
};

struct precedent {
    struct cover cover;
    uint32_t position;
};

/* One cluster's walk, at the step whose access looks for its conflicts. */
struct asker {
    struct shadow_search search;
    struct walk *walk;
    uint32_t step, step_count;
    const struct leaf *leaf;
    struct class *class;
    struct passed_landmarks passed;
    uint32_t meetings, pair_count, descents, precedent_count;
    struct precedent precedents[MOST_PRECEDENTS];

    bool is_flat;
    uint64_t dense_until;         /* the step up to which searches get every shortcut, since one without met too many */
    int64_t debt, next_landmarks; /* in meetings */
    size_t first_pending, pending_meetings, most_pending;
    uint32_t pending_since, sampled_until, sample_length; /* steps */
};

static bool is_sampling(const struct asker *asker)
{
    return asker->step < asker->sampled_until;
}

static struct region region_of(const struct walk *walk, const struct leaf *leaf)
{
    return listed_region(&walk->rivals->list, leaf->access);
}

static struct class *class_at(const struct walk *walk, const struct leaf *leaf)
{
    return &walk->classes.all[leaf->class];
}

static struct leaf *leaf_at(const struct walk *walk, size_t step)
{
    return &walk->shadow.leaves[(uint32_t)walk->steps[step]];
}

/* Among accesses in a row that begin at one address, a write outdates those that it covers, and a group that commutes
 * outdates the group before last. This holds even where a search skips them for being ordered. */
static void set_expiry(struct walk *walk, struct leaf *leaves, uint32_t count)
{
    struct leaf *older = leaves, *group = leaves;
    for (struct leaf *leaf = leaves + 1; leaf < leaves + count; leaf++) {
        const struct class *class = class_at(walk, leaf);
        if (leaf->first != leaf[-1].first || !class->is_plain) {
            older = group = leaf;
            continue;
        }
        struct region region = region_of(walk, leaf);
        if (!class_at(walk, &leaf[-1])->is_plain || !same_shape(region, region_of(walk, &leaf[-1]))) {
            older = group = leaf;
        } else if (!classes_commute(class, class_at(walk, group))) {
            for (; older < group; older++)
                if (older->time < leaf[-1].time)
                    older->expires = LESSER(older->expires, GREATER(leaf[-1].time, leaf->time - 1));
            group = leaf;
        }
        for (struct leaf *old = leaf; class->kind == ACCESS_WRITE && old-- > leaves && old->first == leaf->first &&
                                      old->time < leaf->time && old->expires == NEVER &&
                                      region_covers(region, region_of(walk, old));)
            old->expires = leaf->time;
    }
}

/* The chain's latest step so far that read, or that did not; NULL if there is none. */
static struct leaf *last_on_chain(const struct asker *asker, bool reads)
{
    const struct walk *walk = asker->walk;
    uint32_t chain = asker->search.past.anchors[0].chain, step = walk->last_on_chain[2 * chain + reads];
    bool is_current = step < asker->step && walk->reach.graph->chains[step_position(walk->steps[step])] == chain &&
                      (class_at(walk, leaf_at(walk, step))->kind == ACCESS_READ) == reads;
    return is_current ? leaf_at(walk, step) : NULL;
}

static void offer_precedent(struct asker *asker, const struct leaf *leaf)
{
    const struct walk *walk = asker->walk;
    if (!leaf || asker->precedent_count == MOST_PRECEDENTS ||
        !can_stand_in(walk->rivals, class_at(walk, leaf), asker->class))
        return;
    struct precedent *precedent = &asker->precedents[asker->precedent_count];
    struct region region = region_of(walk, leaf);
    precedent->position = leaf_position(leaf);
    asker->precedent_count += region.begin <= asker->search.probe.last &&
                              region.begin + (region.span - 1) >= asker->search.probe.region.begin &&
                              find_cover(&asker->search.probe, region, &precedent->cover);
}

static void find_precedents(struct asker *asker)
{
    const struct walk *walk = asker->walk;
    offer_precedent(asker, last_on_chain(asker, true));
    offer_precedent(asker, last_on_chain(asker, false));
    for (uint32_t i = 1; i < asker->search.past.anchor_count; i++) {
        uint32_t position = asker->search.past.anchors[i].position;
        size_t step =
            lower_bound(walk->steps, asker->step, sizeof *walk->steps, (uint64_t)position << (32 + TIME_BITS));
        for (size_t end = step + MOST_PRECEDENTS; step < end && step_position(walk->steps[step]) == position; step++)
            offer_precedent(asker, leaf_at(walk, step));
    }
}

static bool has_precedent(const struct asker *asker, const struct group *group)
{
    for (uint32_t i = 0; i < asker->precedent_count; i++)
        if (group->frontier.latest <= asker->precedents[i].position &&
            cover_holds(&asker->precedents[i].cover, &asker->search.probe, &group->outline))
            return true;
    return false;
}

static bool is_rival(struct asker *asker, uint32_t class)
{
    uint64_t bit = class < 64 ? UINT64_C(1) << class : 0;
    if (asker->class->judged & bit)
        return !(asker->class->ignored & bit);
    bool conflicts = classes_conflict(asker->walk->rivals, &asker->walk->classes.all[class], asker->class);
    asker->class->judged |= bit;
    asker->search.skipped_classes = asker->class->ignored |= conflicts ? 0 : bit;
    return conflicts;
}

static bool skips(struct shadow_search *search, const struct group *group, uint32_t branch)
{
    struct asker *asker = (struct asker *)search;
    if (group->class != MIXED_CLASSES && !is_rival(asker, group->class))
        return true;
    if (asker->step >= asker->dense_until)
        return false;
    if (precedes_landmark(&asker->walk->landmarks, &asker->passed, branch, group->frontier))
        return true;
    if (++asker->descents == LESSER(asker->walk->shadow.height, 3))
        find_precedents(asker);
    return has_precedent(asker, group);
}

/* Takes the asker's write out of a leaf. Holes are not kept, so more may stay live than is really left. */
static enum meeting overwrite(const struct asker *asker, struct leaf *leaf, struct region remainder)
{
    const struct probe *written = &asker->search.probe;
    if (region_covers(written->region, remainder))
        return DROP_LEAF;
    /* An unknown region is compared with all of an exact one, which must therefore stay whole. */
    if (written->region.level_count || asker->walk->classes.has_unknown)
        return KEEP_LEAF;
    bool has_first = written->region.begin <= leaf->first, has_last = written->last >= leaf->last;
    if (has_first == has_last)
        return has_first ? DROP_LEAF : KEEP_LEAF;
    if (has_first)
        leaf->first = written->last + 1;
    else
        leaf->last = written->region.begin - 1;
    return TRIM_LEAF;
}

static enum meeting meet(struct shadow_search *search, struct leaf *leaf, const struct group *alone)
{
    struct asker *asker = (struct asker *)search;
    struct walk *walk = asker->walk;
    if (is_sampling(asker) && (asker->pair_count == SAMPLE_PAIRS || asker->meetings == SAMPLE_MEETINGS))
        return END_SEARCH;
    asker->meetings++;
    if (!is_rival(asker, leaf->class) ||
        (asker->class->key_count && share_a_key(walk->rivals, leaf->access, asker->leaf->access)))
        return KEEP_LEAF;
    bool overwrites =
        asker->class->kind == ACCESS_WRITE && can_stand_in(walk->rivals, asker->class, class_at(walk, leaf));
    bool is_open = !past_holds(&search->past, alone->frontier) && !has_precedent(asker, alone) &&
                   !reach_is_direct(walk->reach.graph, leaf_position(leaf), leaf_position(asker->leaf));
    if (!is_open && !overwrites)
        return KEEP_LEAF;
    struct region remainder = region_of(walk, leaf);
    if (!remainder.level_count)
        remainder = one_run(leaf->first, leaf->last - leaf->first + 1);
    enum overlap overlap = OVERLAPPING;
    if (is_open && (remainder.level_count || search->probe.region.level_count))
        overlap = regions_overlap(remainder, search->probe.region, QUICK_STEPS, NULL);
    bool is_passed_over = overlap == UNDECIDED && is_sampling(asker);
    if (is_open && overlap != APART && !is_passed_over) {
        arrput(walk->pairs,
               ((struct conflict){leaf->access, asker->leaf->access,
                                  overlap == UNDECIDED ? DOUBT_TOO_MANY_RUNS : DOUBT_NONE, is_sampling(asker)}));
        asker->pair_count++;
    }
    return overwrites ? overwrite(asker, leaf, remainder) : KEEP_LEAF;
}

/* Of the like accesses that one chain makes to a region, only the last matters to what comes later. */
static void take_over_chain(struct asker *asker)
{
    struct walk *walk = asker->walk;
    bool reads = asker->class->kind == ACCESS_READ;
    const struct leaf *last = last_on_chain(asker, reads);
    if (last && can_stand_in(walk->rivals, asker->class, class_at(walk, last)) &&
        region_covers(asker->search.probe.region, region_of(walk, last)))
        shadow_remove(&walk->shadow, (uint32_t)(last - walk->shadow.leaves));
    walk->last_on_chain[2 * asker->search.past.anchors[0].chain + reads] = asker->step;
}

static void take_step(struct asker *asker)
{
    struct walk *walk = asker->walk;
    asker->leaf = leaf_at(walk, asker->step);
    asker->class = class_at(walk, asker->leaf);
    asker->search.probe = probe_of(region_of(walk, asker->leaf));
    asker->search.time = asker->leaf->time;
    asker->search.skipped_classes = asker->class->ignored;
    asker->search.has_ended = false;
    asker->meetings = asker->pair_count = asker->descents = asker->precedent_count = 0;
    start_past(&asker->search.past, &walk->reach, leaf_position(asker->leaf));
    if (asker->step < asker->dense_until) {
        add_near_ancestors(&asker->search.past, walk->reach.graph);
        find_passed_landmarks(&walk->landmarks, walk->reach.graph, &asker->search.past, &asker->passed);
    }
    shadow_find(&walk->shadow, &asker->search);
    if (!asker->is_flat)
        take_over_chain(asker);
    shadow_add(&walk->shadow, (uint32_t)walk->steps[asker->step]);
}

/* Landmarks may cost as much as the meetings that they might have spared, so at worst they double the work. */
static void pay_for_meetings(struct asker *asker)
{
    struct walk *walk = asker->walk;
    uint64_t excess = asker->meetings - thresholds.few_meetings;
    asker->dense_until = GREATER(asker->dense_until, asker->step + 1 + DENSE_STEPS_PER_MEETING * excess);
    asker->debt += (int64_t)excess;
    if (asker->debt < asker->next_landmarks || asker->step + 1 == asker->step_count)
        return;
    int64_t budget = (asker->debt + thresholds.landmark_debt + SWEEP_TARGETS) * STEPS_PER_MEETING;
    int64_t work = place_landmarks(&walk->landmarks, &walk->shadow, walk->steps + asker->step + 1,
                                   asker->step_count - asker->step - 1, budget);
    asker->next_landmarks =
        work > budget ? 2 * asker->debt : GREATER(work / STEPS_PER_MEETING, thresholds.landmark_debt);
    asker->debt = 0;
}

/* Where a whole sync is missing, unordered pairs grow as the square of the accesses. After such a flood the next steps
 * take only a sample of theirs, and for twice as long if it goes on. */
static void watch_for_flood(struct asker *asker)
{
    struct walk *walk = asker->walk;
    size_t pending = arrlenu(walk->pairs) - asker->first_pending;
    asker->pending_meetings += asker->meetings;
    if (is_sampling(asker)) {
        asker->pending_meetings = 0;
        asker->first_pending += pending;
        asker->pending_since = asker->step + 1;
    }
    size_t usual = (size_t)walk->rivals->flood_degree * (asker->step + 1 - asker->pending_since);
    if (asker->pending_meetings <= asker->most_pending || pending <= GREATER(usual, LESSER(asker->most_pending, CROWD)))
        return;
    size_t found = keep_unordered(&walk->rivals->list, &walk->reach, walk->pairs + asker->first_pending, pending);
    arrappend(walk->conflicts, walk->pairs + asker->first_pending, found);
    arrtruncate(walk->pairs, asker->first_pending);
    if (found > GREATER(CROWD, usual)) {
        asker->sample_length = (uint32_t)LESSER(2 * GREATER(found, asker->sample_length), asker->step_count);
        walk->sampled_from = LESSER(walk->sampled_from, step_position(*walk->steps));
        asker->sampled_until = asker->step + 1 + asker->sample_length;
        asker->most_pending = GREATER(thresholds.pending_meetings, 4 * CROWD);
    } else {
        asker->sample_length = 0;
        asker->most_pending = LESSER(2 * asker->pending_meetings, (size_t)EXACT_MEETINGS + walk->reach.graph->size);
    }
    asker->pending_since = asker->step + 1;
    asker->pending_meetings = 0;
}

static void list_steps(struct walk *walk, const struct leaf *leaves, uint32_t count)
{
    arrresize(walk->steps, count);
    for (uint32_t i = 0; i < count; i++)
        walk->steps[i] = (uint64_t)leaves[i].time << 32 | i;
    sort_high_halves(walk->steps, count);
}

void walk_cluster(struct walk *walk, struct leaf *leaves, uint32_t count)
{
    const struct access_list *list = &walk->rivals->list;
    if (!classify(&walk->classes, walk->rivals, leaves, count))
        return;
    if (walk->rivals->has_stand_ins)
        set_expiry(walk, leaves, count);

    struct asker asker;
    asker.search.skips = skips;
    asker.search.meet = meet;
    asker.walk = walk;
    asker.step_count = count;
    asker.is_flat = count <= thresholds.flat_cluster;
    asker.dense_until = 0;
    asker.passed.count = asker.pending_since = asker.sampled_until = asker.sample_length = 0;
    asker.debt = 0;
    asker.next_landmarks = thresholds.landmark_debt;
    asker.pending_meetings = 0;
    asker.first_pending = arrlenu(walk->pairs);
    asker.most_pending = thresholds.pending_meetings * (1 + (size_t)count * (EXACT_MEETINGS >> 12) / list->count);

    arrclear(walk->shadow.folds);
    if (!asker.is_flat) {
        lay_out(list, leaves, count, &walk->shadow);
        arrgrow_zeroed(walk->last_on_chain, 2 * (size_t)walk->reach.graph->chain_count);
        clear_landmarks(&walk->landmarks);
    }
    list_steps(walk, leaves, count);
    shadow_start(&walk->shadow, &walk->reach, leaves, count);
    for (asker.step = 0; asker.step < count; asker.step++) {
        if (asker.step + LOOK_AHEAD < count) {
            __builtin_prefetch(leaf_at(walk, asker.step + LOOK_AHEAD));
            __builtin_prefetch(&list->accesses[leaf_at(walk, asker.step + LOOK_AHEAD / 2)->access]);
            prefetch_past(&walk->reach, step_position(walk->steps[asker.step + LOOK_AHEAD]));
        }
        take_step(&asker);
        if (asker.is_flat)
            continue;
        if (asker.meetings > thresholds.few_meetings)
            pay_for_meetings(&asker);
        watch_for_flood(&asker);
    }
}

void walk_release(struct walk *walk)
{
    shadow_release(&walk->shadow);
    landmarks_release(&walk->landmarks);
    arrrelease(walk->steps);
    arrrelease(walk->last_on_chain);
    arrrelease(walk->pairs);
    arrrelease(walk->conflicts);
}
