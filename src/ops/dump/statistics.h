/* The statistics of a tensor, gathered piece by piece. */
#ifndef DEPVERIFY_OPS_STATISTICS_H
#define DEPVERIFY_OPS_STATISTICS_H

#include "ops/dump/numbers.h"

#include <math.h>

/* The extremes pass over NaN, and are crossed (min above max) until there is a number. The sums follow IEEE 754. */
struct statistics {
    double min, max, sum, sum_of_squares;
    uint64_t count, nans, negative_infs, positive_infs;
};

#define NO_STATISTICS ((struct statistics){.min = INFINITY, .max = -INFINITY})

void dv_statistics_add(struct statistics *statistics, const struct number_type *type, const void *elements,
                       size_t size);

#endif
