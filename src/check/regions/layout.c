/* Leaves are grouped by class, then by pitch and size, and within a group follow a Z-shaped curve through the rows and
 * columns of that pitch. Without strides that leaves them in order of address. */
#include "check/regions/layout.h"

enum { AXES = FOLDS + 1, KEY_BITS = 64, SIZE_STEP_BITS = 3, GROUP_BITS = 22, MOST_DIVISORS = 16 };

struct pitches {
    uint32_t outer, inner;
};

/* Any divisor of a stride keeps its columns in place, so a stride that is too long for a pitch gives way to one. */
static uint32_t as_pitch(uint64_t stride)
{
    for (uint64_t parts = stride / UINT32_MAX + 1, tries = 0; tries < MOST_DIVISORS; parts++, tries++)
        if (stride % parts == 0)
            return (uint32_t)(stride / parts);
    return (uint32_t)LESSER(stride & -stride, UINT64_C(1) << 31);
}

/* The two strides that fold it into the smallest part of their pitch. */
static struct pitches own_pitches(struct region region)
{
    struct fold best[FOLDS] = {{0}};
    for (uint32_t i = 0; i < region.level_count; i++) {
        uint32_t pitch = as_pitch(region.levels[i].stride);
        struct fold fold = region.level_count > FOLDS ? fold_region(region, pitch) : (struct fold){pitch, 0, 0};
        for (int place = 0; place < FOLDS; place++)
            if (!best[place].pitch ||
                (uint64_t)fold.length * best[place].pitch < (uint64_t)best[place].length * fold.pitch) {
                struct fold worse = best[place];
                best[place] = fold;
                fold = worse;
            }
    }
    return (struct pitches){GREATER(best[0].pitch, best[1].pitch), LESSER(best[0].pitch, best[1].pitch)};
}

/* A row of a matrix has no stride, and a plane of a cube lacks one. Both must be filed with their neighbours. */
static struct pitches pitches_among(struct pitches own, struct pitches usual)
{
    bool fits = !own.outer || (!own.inner && (own.outer == usual.outer || own.outer == usual.inner));
    return fits ? usual : own;
}

/* By majority vote. */
static struct pitches usual_pitches(const struct access_list *list, const struct leaf *leaves, uint32_t count)
{
    struct pitches usual = {0};
    for (uint32_t i = 0, lead = 0; i < count; i++) {
        struct pitches own = own_pitches(listed_region(list, leaves[i].access));
        if (!own.outer)
            continue;
        if (lead == 0 || (own.inner && !usual.inner && (usual.outer == own.outer || usual.outer == own.inner)))
            usual = own;
        own = pitches_among(own, usual);
        lead = own.outer == usual.outer && own.inner == usual.inner ? lead + 1 : lead - 1;
    }
    return usual;
}

/* A leaf as a box: along the inner pitch, across it, and across the outer one. */
struct extent {
    uint64_t places[AXES], sizes[AXES];
};

static struct extent extent_of(const struct leaf *leaf, const struct fold folds[FOLDS], uint64_t lowest)
{
    uint32_t outer = folds[0].pitch, inner = GREATER(folds[1].pitch, 1);
    return (struct extent){{folds[1].start, folds[0].start / inner, (leaf->first - lowest) / outer},
                           {folds[1].length | 1, folds[0].length / inner | 1, (leaf->last - leaf->first) / outer | 1}};
}

static int top_bit(uint64_t number)
{
    return 63 - __builtin_clzll(number | 1);
}

/* The bit of the curve's key that each bit of a place becomes. */
struct curve {
    uint64_t bits[AXES][KEY_BITS];
};

/* A search is cheapest where branches have the shape of the accesses: tall ones call for a split by columns first. */
static void fit_curve(struct curve *curve, const struct leaf *leaves, struct fold (*folds)[FOLDS], uint32_t count)
{
    double sizes[AXES] = {0};
    uint64_t used[AXES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct extent extent = extent_of(&leaves[i], folds[i], leaves->first);
        for (int axis = 0; axis < AXES; axis++) {
            sizes[axis] += (double)extent.sizes[axis] / count / 2;
            used[axis] |= extent.places[axis];
        }
    }
    *curve = (struct curve){0};
    int left =
        LESSER(__builtin_popcountll(used[0]) + __builtin_popcountll(used[1]) + __builtin_popcountll(used[2]), KEY_BITS);
    while (left-- > 0) {
        int coarsest = 0;
        for (int axis = 1; axis < AXES; axis++)
            if ((double)used[axis] / sizes[axis] >= (double)used[coarsest] / sizes[coarsest])
                coarsest = axis;
        curve->bits[coarsest][top_bit(used[coarsest])] = UINT64_C(1) << left;
        used[coarsest] ^= UINT64_C(1) << top_bit(used[coarsest]);
    }
}

/* Its key is the place on the curve, and its extra a hash of the group. */
static struct keyed place_on_curve(const struct curve *curve, struct extent extent, const struct fold folds[FOLDS])
{
    uint64_t key = 0, group = ((uint64_t)folds[0].pitch << 32 | folds[1].pitch) * HASH_FACTOR;
    for (int axis = 0; axis < AXES; axis++) {
        for (uint64_t left = extent.places[axis]; left; left &= left - 1)
            key |= curve->bits[axis][__builtin_ctzll(left)];
        group = (group + (unsigned)top_bit(extent.sizes[axis]) / SIZE_STEP_BITS) * HASH_FACTOR;
    }
    return (struct keyed){key, 0, (uint32_t)(group >> (KEY_BITS - GROUP_BITS))};
}

static void fold_leaves(const struct access_list *list, const struct leaf *leaves, struct pitches usual,
                        struct fold (*folds)[FOLDS])
{
    for (size_t i = 0; i < arrlenu(folds); i++) {
        struct region region = listed_region(list, leaves[i].access);
        struct pitches pitches = pitches_among(own_pitches(region), usual);
        folds[i][0] = fold_region(region, pitches.outer);
        folds[i][1] = fold_region(region, pitches.inner);
    }
}

static bool classes_are_together(const struct leaf *leaves, uint32_t count)
{
    uint32_t changes = 0;
    for (uint32_t i = 1; i < count; i++)
        changes += leaves[i].class != leaves[i - 1].class;
    return changes < FAN_OUT;
}

void lay_out(const struct access_list *list, struct leaf *leaves, uint32_t count, struct shadow *shadow)
{
    struct pitches usual = usual_pitches(list, leaves, count);
    if (!usual.outer && classes_are_together(leaves, count))
        return;
    struct keyed *order = NEW_ZEROED(struct keyed, count);
    arrresize(shadow->folds, usual.outer ? count : 0);
    if (usual.outer) {
        struct curve curve;
        fold_leaves(list, leaves, usual, shadow->folds);
        fit_curve(&curve, leaves, shadow->folds, count);
        for (uint32_t i = 0; i < count; i++)
            order[i] = place_on_curve(&curve, extent_of(&leaves[i], shadow->folds[i], leaves->first), shadow->folds[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        order[i].index = i;
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++)
        order[i].key = (uint64_t)leaves[order[i].index].class << GROUP_BITS | order[i].extra;
    sort_keyed(order, count);
    permute_records(leaves, order, count, sizeof *leaves);
    mem_free(order);
    fold_leaves(list, leaves, usual, shadow->folds);
}
