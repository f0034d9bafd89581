/* A bound on some regions that is quick to compare. Spans alone cannot tell the columns of a matrix apart, so it also
 * folds addresses modulo a pitch: column 3 of a matrix of 4-byte elements is then the interval 12-15. */
#ifndef DEPVERIFY_CHECK_REGIONS_OUTLINE_H
#define DEPVERIFY_CHECK_REGIONS_OUTLINE_H

#include "base/containers.h"
#include "trace/region.h"

enum { FOLDS = 2 };

/* An interval of remainders, which may wrap round. A pitch of 0 bounds nothing. */
struct fold {
    uint32_t pitch, start, length;
};

struct outline {
    uint64_t first, last;
    struct fold folds[FOLDS]; /* by a longer stride, then by a shorter one */
};

/* A region that is compared with many outlines. It remembers how it folds for the pitches that it met last. */
struct probe {
    struct region region;
    uint64_t last;
    uint32_t pitches[FOLDS];
    struct fold folds[FOLDS];
};

/* The part of a probe that another region has too: all that lies within this span and this fold. */
struct cover {
    uint64_t first, last;
    struct fold fold;
    bool holds_probe_fold;
};

struct fold fold_region(struct region region, uint32_t pitch);
void widen_folds(struct outline *outline, const struct outline *added);
void fold_probe(struct probe *probe, int fold, uint32_t pitch);

/* False if the regions are too unlike to tell. */
bool find_cover(const struct probe *probe, struct region other, struct cover *cover);
/* True only if the cover has all that the probe and the outline share. */
bool cover_holds(const struct cover *cover, const struct probe *probe, const struct outline *outline);

/* How far round from the fold's start a remainder of the same pitch lies. */
static inline uint64_t distance_to(struct fold fold, uint32_t start)
{
    return (uint64_t)start + (start < fold.start ? fold.pitch : 0) - fold.start;
}

static inline struct probe probe_of(struct region region)
{
    return (struct probe){region, region.begin + (region.span - 1)};
}

static inline void widen_outline(struct outline *outline, const struct outline *added)
{
    outline->first = LESSER(outline->first, added->first);
    outline->last = GREATER(outline->last, added->last);
    if (outline->folds[0].pitch)
        widen_folds(outline, added);
}

static inline bool folds_meet(struct probe *probe, const struct outline *outline)
{
    uint64_t stride = outer_level(probe->region).stride, extent = outline->last - outline->first;
    if (extent < stride && stride != outline->folds[0].pitch && lies_in_gap(probe->region, outline->first, extent + 1))
        return false;
    for (int i = 0; i < FOLDS && outline->folds[i].pitch; i++) {
        struct fold theirs = outline->folds[i];
        if (probe->pitches[i] != theirs.pitch)
            fold_probe(probe, i, theirs.pitch);
        struct fold own = probe->folds[i];
        uint64_t distance = distance_to(own, own.pitch == theirs.pitch ? theirs.start : theirs.start % own.pitch);
        if ((distance >= own.length) & (distance + theirs.length <= own.pitch))
            return false;
    }
    return true;
}

#endif
