/* Leaves are grouped by class, then by pitch and size, and within a group follow a Z-shaped curve through the rows and
 * columns of that pitch. Without strides that leaves them in order of address. */
#include "check/regions/layout.h"

enum { AXES = FOLDS + 1, AXIS_BITS = 21, SIZE_STEP_BITS = 3 };

struct pitches {
    uint32_t outer, inner;
};

static uint32_t as_pitch(uint64_t stride)
{
    return stride <= UINT32_MAX ? (uint32_t)stride : 0;
}

static struct pitches own_pitches(struct region region)
{
    uint32_t outer = as_pitch(outer_level(region).stride);
    uint32_t inner = region.level_count > 1 ? as_pitch(region.levels[0].stride) : 0;
    return outer ? (struct pitches){outer, inner} : (struct pitches){inner, 0};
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

static void fold_leaf(struct region region, struct pitches usual, struct fold folds[FOLDS])
{
    struct pitches pitches = pitches_among(own_pitches(region), usual);
    folds[0] = fold_region(region, pitches.outer);
    folds[1] = fold_region(region, pitches.inner);
}

/* Puts two zeros between each of the low AXIS_BITS bits and the next. */
static uint64_t spread_bits(uint64_t bits)
{
    bits &= (1U << AXIS_BITS) - 1;
    bits = (bits | bits << 32) & 0x1F00000000FFFF;
    bits = (bits | bits << 16) & 0x1F0000FF0000FF;
    bits = (bits | bits << 8) & 0x100F00F00F00F00F;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
    return (bits | bits << 2) & 0x1249249249249249;
}

/* Its key is the place on the curve, in steps of about the leaf's own size, and its extra a hash of the group. */
static struct keyed place_on_curve(const struct leaf *leaf, const struct fold folds[FOLDS], uint64_t lowest)
{
    uint32_t inner = GREATER(folds[1].pitch, 1);
    uint64_t places[AXES] = {folds[1].start, folds[0].start / inner, (leaf->first - lowest) / folds[0].pitch};
    uint64_t sizes[AXES] = {folds[1].length, folds[0].length / inner, (leaf->last - leaf->first) / folds[0].pitch};
    uint64_t curve = 0, group = ((uint64_t)folds[0].pitch << 32 | folds[1].pitch) * HASH_FACTOR;
    for (int axis = 0; axis < AXES; axis++) {
        unsigned size = (63U - (unsigned)__builtin_clzll(sizes[axis] | 1)) / SIZE_STEP_BITS * SIZE_STEP_BITS;
        curve |= spread_bits(places[axis] >> size) << axis;
        group = (group + (places[axis] >> size >> AXIS_BITS << 6 | size)) * HASH_FACTOR;
    }
    return (struct keyed){curve, 0, (uint32_t)(group >> 42)};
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
    for (uint32_t i = 0; i < count; i++) {
        struct fold folds[FOLDS];
        if (usual.outer) {
            fold_leaf(listed_region(list, leaves[i].access), usual, folds);
            order[i] = place_on_curve(&leaves[i], folds, leaves->first);
        }
        order[i].index = i;
    }
    sort_keyed(order, count);
    for (uint32_t i = 0; i < count; i++)
        order[i].key = (uint64_t)leaves[order[i].index].class << 22 | order[i].extra;
    sort_keyed(order, count);
    permute_records(leaves, order, count, sizeof *leaves);
    mem_free(order);

    arrresize(shadow->folds, usual.outer ? count : 0);
    for (uint32_t i = 0; i < arrlenu(shadow->folds); i++)
        fold_leaf(listed_region(list, leaves[i].access), usual, shadow->folds[i]);
}
