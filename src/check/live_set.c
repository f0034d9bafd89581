#include "check/live_set.h"

enum { FAN_BITS = 3, FAN = 1 << FAN_BITS, KINDS = 3, AXES = 2 };
enum { NO_ATOMICS = 0, MIXED_CLASSES = 3 };

/* The greatest label of each kind below a branch. It may be too high, never too low. */
struct branch_labels {
    uint32_t of_kind[KINDS];
};

/* Where addresses fall within a row of `pitch` bytes. `end` may run on into the next row; pitch 0 says nothing. */
struct columns {
    uint64_t pitch, begin, end;
};

/* Interleaved columns of a tensor all span the same addresses, and differ only in these. */
struct hull {
    uint64_t begin, end;
    struct columns axes[AXES];
    uint64_t commuting_class;
};

struct search {
    struct live_set *set;
    const struct live_query *query;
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

static void widen(struct hull *hull, const struct hull *other)
{
    hull->begin = LESSER(hull->begin, other->begin);
    hull->end = GREATER(hull->end, other->end);
    for (int axis = 0; axis < AXES; axis++) {
        struct columns *own = &hull->axes[axis], added = other->axes[axis];
        *own = (struct columns){own->pitch == added.pitch ? own->pitch : 0, LESSER(own->begin, added.begin),
                                GREATER(own->end, added.end)};
    }
    if (hull->commuting_class == NO_ATOMICS)
        hull->commuting_class = other->commuting_class;
    else if (other->commuting_class != NO_ATOMICS && other->commuting_class != hull->commuting_class)
        hull->commuting_class = MIXED_CLASSES;
}

static const struct access *access_of(const struct live_set *set, uint32_t item)
{
    return &set->accesses[ITEM_ACCESS(&set->items[item])];
}

/* A single run has no pitch of its own, so it takes those of `model`. */
static struct hull hull_of(const struct live_set *set, uint32_t item, struct region model)
{
    struct region region = access_region(set->trace, access_of(set, item));
    struct hull hull = {.begin = region.begin, .end = region.begin + region.span};
    if (region.level_count)
        model = region;
    if (model.level_count)
        hull.axes[0] = columns_of(region, model.levels[0].stride);
    if (model.level_count > 1)
        hull.axes[1] = columns_of(region, outer_level(model).stride);
    if ((set->marks[item] & MARK_KIND) == ACCESS_ATOMIC)
        hull.commuting_class = commuting_class(set->trace, access_of(set, item));
    return hull;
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

static void build_hulls(struct live_set *set)
{
    struct region model = usual_layout(set);
    arrresize(set->hulls, set->row_starts[set->height]);
    for (uint32_t row = 0; row < set->height; row++) {
        struct hull *parents = set->hulls + set->row_starts[row];
        for (uint32_t i = 0, count = row ? row_size(set, row - 1) : set->count; i < count; i++) {
            struct hull hull = row ? set->hulls[set->row_starts[row - 1] + i] : hull_of(set, i, model);
            if (i % FAN == 0)
                parents[i / FAN] = hull;
            else
                widen(&parents[i / FAN], &hull);
        }
    }
}

void live_set_build(struct live_set *set, const struct keyed *items, const uint8_t *marks, uint32_t count)
{
    set->items = items;
    set->marks = marks;
    set->count = count;
    set->height = 0;
    for (uint32_t size = count; size > FAN; set->height++) {
        size = (size + FAN - 1) / FAN;
        set->row_starts[set->height + 1] = set->row_starts[set->height] + size;
    }
    if (set->height)
        build_hulls(set);
    live_set_clear(set);
}

void live_set_clear(struct live_set *set)
{
    arrfill(set->labels, set->count, 0);
    if (set->height)
        arrfill(set->branch_labels, set->row_starts[set->height], 0);
}

void live_set_release(struct live_set *set)
{
    arrrelease(set->labels);
    arrrelease(set->branch_labels);
    arrrelease(set->hulls);
}

void live_set_add(struct live_set *set, uint32_t item, uint32_t joins_spine)
{
    set->labels[item] = joins_spine;
    unsigned kind = set->marks[item] & MARK_KIND;
    for (uint32_t row = 0; row < set->height; row++) {
        item >>= FAN_BITS;
        uint32_t *label = &set->branch_labels[set->row_starts[row] + item].of_kind[kind];
        if (*label >= joins_spine)
            break;
        *label = joins_spine;
    }
}

static struct branch_labels search_items(struct search *search, uint32_t first, uint32_t end)
{
    struct live_set *set = search->set;
    const struct live_query *query = search->query;
    struct branch_labels greatest = {0};
    for (uint32_t item = first; item < end; item++) {
        if (!set->labels[item])
            continue;
        unsigned kind = set->marks[item] & MARK_KIND;
        if (set->labels[item] > search->above[kind] && set->items[item].key < search->end &&
            !(kind == ACCESS_ATOMIC && query->kind == ACCESS_ATOMIC &&
              commuting_class(set->trace, access_of(set, item)) == query->commutes_in))
            query->visit(query->context, item);
        greatest.of_kind[kind] = GREATER(greatest.of_kind[kind], set->labels[item]);
    }
    return greatest;
}

static bool is_worth_searching(struct search *search, const struct branch_labels *labels, const struct hull *hull)
{
    bool plain = (labels->of_kind[ACCESS_READ] > search->above[ACCESS_READ]) |
                 (labels->of_kind[ACCESS_WRITE] > search->above[ACCESS_WRITE]);
    if (!plain && (labels->of_kind[ACCESS_ATOMIC] <= search->above[ACCESS_ATOMIC] ||
                   hull->commuting_class == search->query->commutes_in))
        return false;
    if (hull->begin >= search->end || hull->end <= search->query->region.begin)
        return false;
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t pitch = hull->axes[axis].pitch;
        if (pitch && pitch != search->axes[axis].pitch)
            search->axes[axis] = columns_of(search->query->region, pitch);
        if (pitch && !columns_meet(hull->axes[axis], search->axes[axis]))
            return false;
    }
    return true;
}

/* Searches the children of branch `parent` of row `row`, and returns their labels as they now are. */
static struct branch_labels search_below(struct search *search, uint32_t row, uint32_t parent)
{
    struct live_set *set = search->set;
    uint32_t first = parent * FAN;
    if (row == 0)
        return search_items(search, first, LESSER(first + FAN, set->count));

    struct branch_labels greatest = {0}, *labels = set->branch_labels + set->row_starts[row - 1];
    const struct hull *hulls = set->hulls + set->row_starts[row - 1];
    for (uint32_t child = first, end = LESSER(first + FAN, row_size(set, row - 1)); child < end; child++) {
        if (is_worth_searching(search, &labels[child], &hulls[child]))
            labels[child] = search_below(search, row - 1, child);
        for (int kind = 0; kind < KINDS; kind++)
            greatest.of_kind[kind] = GREATER(greatest.of_kind[kind], labels[child].of_kind[kind]);
    }
    return greatest;
}

void live_set_search(struct live_set *set, const struct live_query *query)
{
    uint32_t ordered = query->leaves_spine;
    struct search search = {set, query, query->region.begin + query->region.span,
                            .above = {query->kind == ACCESS_READ ? UINT32_MAX : ordered, ordered, ordered}};
    search_below(&search, set->height, 0);
}
