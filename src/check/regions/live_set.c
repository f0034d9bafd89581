#include "check/regions/live_set.h"

enum { FAN_BITS = 3, FAN = 1 << FAN_BITS, KINDS = 3, AXES = 2 };
enum { NO_ATOMICS = 0, MIXED_CLASSES = 3 };

/* What is live below a branch. It may claim too much, never too little, and claims nothing when zeroed. */
struct branch {
    uint64_t inverted_begin, end;
    uint32_t labels[KINDS]; /* the greatest of each kind */
};

/* Where addresses fall within a row of `pitch` bytes. `end` may run on into the next row; pitch 0 says nothing. */
struct columns {
    uint64_t pitch, begin, end;
};

/* Interleaved columns of a tensor all span the same addresses, and differ only in these. */
struct outline {
    struct columns axes[AXES];
    uint64_t commuting_class;
};

struct search {
    struct live_set *set;
    const struct live_query *query;
    const struct outline *outlines;
    uint64_t end;
    struct columns axes[AXES]; /* the query's, for the pitches last met */
    uint32_t above[KINDS];     /* labels up to this are of no interest */
};

static struct columns columns_of(struct region region, uint64_t pitch)
{
    if (!pitch || pitch > UINT64_MAX / 4)
        return (struct columns){0};
    uint64_t width = region.run;
    for (uint32_t i = 0; i < region.level_count; i++)
        if (region.levels[i].stride != pitch && region.levels[i].stride % pitch)
            width += (region.levels[i].count - 1) * region.levels[i].stride;
    uint64_t begin = region.begin % pitch;
    return (struct columns){pitch, begin, begin + LESSER(width, pitch)};
}

static bool columns_meet(struct columns a, struct columns b)
{
    return (a.begin < b.end && b.begin < a.end) || a.begin + a.pitch < b.end || b.begin + a.pitch < a.end;
}

static void widen(struct outline *outline, const struct outline *other)
{
    for (int axis = 0; axis < AXES; axis++) {
        struct columns *own = &outline->axes[axis], added = other->axes[axis];
        *own = (struct columns){own->pitch == added.pitch ? own->pitch : 0, LESSER(own->begin, added.begin),
                                GREATER(own->end, added.end)};
    }
    if (outline->commuting_class == NO_ATOMICS)
        outline->commuting_class = other->commuting_class;
    else if (other->commuting_class != NO_ATOMICS && other->commuting_class != outline->commuting_class)
        outline->commuting_class = MIXED_CLASSES;
}

static const struct access *access_of(const struct live_set *set, uint32_t item)
{
    return &set->accesses[ITEM_ACCESS(&set->items[item])];
}

/* A single run has no pitch of its own, so it takes those of `model`. */
static struct outline outline_of(const struct live_set *set, uint32_t item, struct region model)
{
    struct region region = access_region(set->trace, access_of(set, item));
    struct outline outline = {0};
    if (region.level_count)
        model = region;
    if (model.level_count)
        outline.axes[0] = columns_of(region, model.levels[0].stride);
    if (model.level_count > 1)
        outline.axes[1] = columns_of(region, outer_level(model).stride);
    if ((set->marks[item] & MARK_KIND) == ACCESS_ATOMIC)
        outline.commuting_class = commuting_class(set->trace, access_of(set, item));
    return outline;
}

/* Single runs come first, so the middle of what follows is likely to have the commonest strides. */
static struct region usual_layout(const struct live_set *set)
{
    uint32_t low = 0;
    for (uint32_t high = set->count - 1; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (access_region(set->trace, access_of(set, middle)).level_count)
            high = middle;
        else
            low = middle + 1;
    }
    return access_region(set->trace, access_of(set, low + (set->count - low) / 2));
}

static uint32_t row_size(const struct live_set *set, uint32_t row)
{
    return set->row_starts[row + 1] - set->row_starts[row];
}

static void build_outlines(struct live_set *set)
{
    struct region model = usual_layout(set);
    arrresize(set->outlines, set->row_starts[set->height]);
    for (uint32_t row = 0; row < set->height; row++) {
        struct outline *parents = set->outlines + set->row_starts[row];
        for (uint32_t i = 0, count = row ? row_size(set, row - 1) : set->count; i < count; i++) {
            struct outline outline = row ? set->outlines[set->row_starts[row - 1] + i] : outline_of(set, i, model);
            if (i % FAN == 0)
                parents[i / FAN] = outline;
            else
                widen(&parents[i / FAN], &outline);
        }
    }
}

void live_set_build(struct live_set *set, struct keyed *items, const uint16_t *marks, uint32_t count,
                    bool needs_outlines)
{
    set->items = items;
    set->marks = marks;
    set->count = count;
    set->height = 0;
    for (uint32_t size = count; size > FAN; set->height++) {
        size = (size + FAN - 1) / FAN;
        set->row_starts[set->height + 1] = set->row_starts[set->height] + size;
    }
    arrclear(set->outlines);
    if (set->height && needs_outlines)
        build_outlines(set);
}

void live_set_clear(struct live_set *set)
{
    arrfill(set->leaves, set->count, 0);
    set->lowest = set->count;
    set->highest = 0;
    if (set->height)
        arrfill(set->branches, set->row_starts[set->height], 0);
}

void live_set_release(struct live_set *set)
{
    arrrelease(set->leaves);
    arrrelease(set->branches);
    arrrelease(set->outlines);
}

static void keep_span(struct live_set *set, uint32_t item, uint64_t begin, uint64_t span)
{
    set->items[item].key = begin;
    set->leaves[item].span = (uint32_t)LESSER(span, LONG_SPAN);
}

static uint64_t end_of(const struct live_set *set, uint32_t item)
{
    if (set->leaves[item].span != LONG_SPAN)
        return set->items[item].key + set->leaves[item].span;
    struct region region = access_region(set->trace, access_of(set, item));
    return region.begin + region.span;
}

static void take_in(struct branch *branch, uint64_t inverted_begin, uint64_t end)
{
    branch->inverted_begin = GREATER(branch->inverted_begin, inverted_begin);
    branch->end = GREATER(branch->end, end);
}

void live_set_add(struct live_set *set, uint32_t item, struct region region, uint32_t joins_spine)
{
    set->leaves[item].label = joins_spine;
    set->lowest = LESSER(set->lowest, item);
    set->highest = GREATER(set->highest, item);
    keep_span(set, item, region.begin, region.span);
    unsigned kind = set->marks[item] & MARK_KIND;
    for (uint32_t row = 0; row < set->height; row++) {
        item >>= FAN_BITS;
        struct branch *branch = &set->branches[set->row_starts[row] + item];
        if (branch->labels[kind] >= joins_spine && branch->inverted_begin >= ~region.begin &&
            branch->end >= region.begin + region.span)
            break;
        branch->labels[kind] = GREATER(branch->labels[kind], joins_spine);
        take_in(branch, ~region.begin, region.begin + region.span);
    }
}

struct region live_set_remainder(const struct live_set *set, uint32_t item)
{
    if (set->marks[item] & MARK_STRIDED)
        return access_region(set->trace, access_of(set, item));
    return one_run(set->items[item].key, end_of(set, item) - set->items[item].key);
}

void live_set_overwrite(struct live_set *set, uint32_t item, struct region written)
{
    struct region left = live_set_remainder(set, item);
    uint64_t end = left.begin + left.span, written_end = written.begin + written.span;
    if (region_covers(written, left))
        live_set_remove(set, item);
    else if (left.level_count || written.level_count || written_end <= left.begin || written.begin >= end)
        return;
    else if (written.begin <= left.begin)
        keep_span(set, item, written_end, end - written_end);
    else if (written_end >= end)
        keep_span(set, item, left.begin, written.begin - left.begin);
}

static unsigned kind_of(const struct live_set *set, uint32_t item)
{
    return set->marks[item] & MARK_KIND;
}

/* The tests of one branch's children are gathered into a mask, since a jump for each would mostly be guessed wrong. */
#define FOR_EACH_BIT(place, mask) \
    for (uint32_t(place); (mask) && ((place) = (uint32_t)__builtin_ctz(mask), true); (mask) &= (mask)-1)

/* This and search_below return true if what they searched is just as its branch claims, as far as they can tell. */
static bool search_leaves(struct search *search, uint32_t first, uint32_t count)
{
    struct live_set *set = search->set;
    const struct live_query *query = search->query;
    unsigned wanted = 0;
    for (uint32_t i = 0; i < count; i++)
        wanted |= (unsigned)((set->leaves[first + i].label > search->above[kind_of(set, first + i)]) &
                             (set->items[first + i].key < search->end))
                  << i;
    bool found = false, changed = false;
    FOR_EACH_BIT (i, wanted) {
        uint32_t item = first + i;
        if (end_of(set, item) <= query->region.begin ||
            (kind_of(set, item) == ACCESS_ATOMIC && query->kind == ACCESS_ATOMIC &&
             commuting_class(set->trace, access_of(set, item)) == query->commutes_in))
            continue;
        query->visit(query->context, item);
        found = true;
        changed |= !is_live(set, item);
    }
    return found && !changed;
}

static struct branch sum_up(const struct live_set *set, uint32_t row, uint32_t first, uint32_t count)
{
    struct branch sum = {0};
    for (uint32_t child = first; child < first + count; child++) {
        if (row > 0) {
            const struct branch *branch = &set->branches[set->row_starts[row - 1] + child];
            for (int kind = 0; kind < KINDS; kind++)
                sum.labels[kind] = GREATER(sum.labels[kind], branch->labels[kind]);
            take_in(&sum, branch->inverted_begin, branch->end);
        } else if (is_live(set, child)) {
            sum.labels[kind_of(set, child)] = GREATER(sum.labels[kind_of(set, child)], set->leaves[child].label);
            take_in(&sum, ~set->items[child].key, end_of(set, child));
        }
    }
    return sum;
}

static bool outline_may_conflict(struct search *search, const struct branch *branch, const struct outline *outline)
{
    if (outline->commuting_class == search->query->commutes_in &&
        branch->labels[ACCESS_READ] <= search->above[ACCESS_READ] &&
        branch->labels[ACCESS_WRITE] <= search->above[ACCESS_WRITE])
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t pitch = outline->axes[axis].pitch;
        if (pitch && pitch != search->axes[axis].pitch)
            search->axes[axis] = columns_of(search->query->region, pitch);
        if (pitch && !columns_meet(outline->axes[axis], search->axes[axis]))
            return false;
    }
    return true;
}

static bool may_conflict(const struct search *search, const struct branch *branch)
{
    bool is_unordered = false;
    for (int kind = 0; kind < KINDS; kind++)
        is_unordered |= branch->labels[kind] > search->above[kind];
    return is_unordered & (~branch->inverted_begin < search->end) & (branch->end > search->query->region.begin);
}

static bool search_below(struct search *search, uint32_t row, uint32_t parent)
{
    struct live_set *set = search->set;
    uint32_t first = parent * FAN, count = LESSER(FAN, (row ? row_size(set, row - 1) : set->count) - first);
    bool is_current = row ? false : search_leaves(search, first, count);
    if (row > 0) {
        uint32_t start = set->row_starts[row - 1] + first;
        unsigned wanted = 0;
        bool changed = false;
        for (uint32_t i = 0; i < count; i++)
            wanted |= (unsigned)may_conflict(search, &set->branches[start + i]) << i;
        FOR_EACH_BIT (i, wanted) {
            if (search->outlines &&
                !outline_may_conflict(search, &set->branches[start + i], &search->outlines[start + i]))
                continue;
            changed |= !search_below(search, row - 1, first + i);
            is_current = true;
        }
        is_current &= !changed;
    }
    if (is_current || row == set->height)
        return true;
    struct branch *branch = &set->branches[set->row_starts[row] + parent], sum = sum_up(set, row, first, count);
    is_current = sum.inverted_begin == branch->inverted_begin && sum.end == branch->end &&
                 !memcmp(sum.labels, branch->labels, sizeof sum.labels);
    *branch = sum;
    return is_current;
}

void live_set_search(struct live_set *set, const struct live_query *query)
{
    /* One region's live items move along as a narrow window, and the search can start just above that. */
    for (int step = 0; step < FAN && set->lowest <= set->highest && !is_live(set, set->lowest); step++)
        set->lowest++;
    if (set->lowest > set->highest)
        return;
    uint32_t row = (uint32_t)(31 - __builtin_clz((set->lowest ^ set->highest) | 1)) / FAN_BITS;

    uint32_t ordered = query->leaves_spine;
    struct search search;
    search.set = set;
    search.query = query;
    search.outlines = arrlenu(set->outlines) ? set->outlines : NULL;
    search.end = query->region.begin + query->region.span;
    search.axes[0].pitch = search.axes[1].pitch = 0;
    search.above[ACCESS_READ] = query->kind == ACCESS_READ ? UINT32_MAX : ordered;
    search.above[ACCESS_WRITE] = ordered;
    search.above[ACCESS_ATOMIC] =
        query->kind == ACCESS_ATOMIC && !search.outlines && set->height ? UINT32_MAX : ordered;
    search_below(&search, row, (uint32_t)((uint64_t)set->lowest >> FAN_BITS * (row + 1)));
}
