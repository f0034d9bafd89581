#include "check/regions/outline.h"

struct fold fold_region(struct region region, uint32_t pitch)
{
    if (!pitch)
        return (struct fold){0};
    uint64_t length = region.run;
    for (uint32_t i = 0; i < region.level_count; i++)
        if (region.levels[i].stride != pitch && region.levels[i].stride % pitch)
            length += (region.levels[i].count - 1) * region.levels[i].stride;
    return (struct fold){pitch, (uint32_t)(region.begin % pitch), (uint32_t)LESSER(length, pitch)};
}

static bool fold_holds(struct fold outer, struct fold inner)
{
    return outer.pitch == inner.pitch &&
           (outer.length == outer.pitch || distance_to(outer, inner.start) + inner.length <= outer.length);
}

void widen_folds(struct outline *outline, const struct outline *added)
{
    for (int i = 0; i < FOLDS && outline->folds[i].pitch; i++) {
        struct fold own = outline->folds[i], other = added->folds[i];
        uint64_t from_own = GREATER(own.length, distance_to(own, other.start) + other.length);
        uint64_t from_other = GREATER(other.length, distance_to(other, own.start) + own.length);
        outline->folds[i] =
            (struct fold){own.pitch == other.pitch ? own.pitch : 0, from_own <= from_other ? own.start : other.start,
                          (uint32_t)LESSER(LESSER(from_own, from_other), own.pitch)};
    }
}

void fold_probe(struct probe *probe, int fold, uint32_t pitch)
{
    /* Rows that run on past the pitch keep their place only modulo a common divisor. */
    uint64_t stride = probe->region.span > pitch ? outer_level(probe->region).stride : 0;
    probe->pitches[fold] = pitch;
    probe->folds[fold] =
        fold_region(probe->region, stride == pitch ? pitch : (uint32_t)greatest_common_divisor(pitch, stride));
}

bool find_cover(const struct probe *probe, struct region other, struct cover *cover)
{
    struct region own = probe->region;
    uint64_t stride = outer_level(other).stride;
    *cover = (struct cover){other.begin, other.begin + (other.span - 1), {0}, true};
    if (!other.level_count || region_covers(other, own))
        return true;
    /* A history that grows by rows: both repeat the same slice, and differ only in how often. */
    struct region slice = region_slice(other, 0);
    if (own.begin >= other.begin && (own.begin - other.begin) % stride == 0 && slice.span <= stride &&
        outer_level(own).stride == stride && same_shape(slice, region_slice(own, 0)))
        return true;
    if (other.level_count > 1 || stride > UINT32_MAX || other.run > stride)
        return false;
    /* A rectangle. The gaps before and after it lie outside its fold, so its span may as well have them. */
    cover->first -= LESSER(stride - other.run, cover->first);
    cover->last += LESSER(stride - other.run, UINT64_MAX - cover->last);
    cover->fold = fold_region(other, (uint32_t)stride);
    cover->holds_probe_fold = fold_holds(cover->fold, fold_region(own, (uint32_t)stride));
    return true;
}

bool cover_holds(const struct cover *cover, const struct probe *probe, const struct outline *outline)
{
    if (GREATER(outline->first, probe->region.begin) < cover->first || LESSER(outline->last, probe->last) > cover->last)
        return false;
    bool holds = cover->holds_probe_fold;
    for (int i = 0; i < FOLDS && !holds && outline->folds[i].pitch; i++)
        holds = fold_holds(cover->fold, outline->folds[i]);
    return holds;
}
