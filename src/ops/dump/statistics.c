#include "ops/dump/statistics.h"

#include <stdbool.h>

/* A compiler may not reorder one floating-point sum, but it vectorises a row of independent ones on any processor. */
enum { LANES = 64, ROWS = 8, BLOCK = ROWS * LANES };

struct lanes {
    double min[LANES], max[LANES], sum[LANES], sum_of_squares[LANES];
    double nans[LANES], negative_infs[LANES], positive_infs[LANES];
};

/* Each of these returns `kept` if `number` is NaN. */
static inline double lesser(double number, double kept)
{
    return number < kept ? number : kept;
}

static inline double greater(double number, double kept)
{
    return number > kept ? number : kept;
}

static void add_extremes(struct lanes *restrict lanes, const double *restrict block)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        double min = lanes->min[lane], max = lanes->max[lane];
        for (size_t row = 0; row < ROWS; row++) {
            min = lesser(block[row * LANES + lane], min);
            max = greater(block[row * LANES + lane], max);
        }
        lanes->min[lane] = min;
        lanes->max[lane] = max;
    }
}

static void add_sums(struct lanes *restrict lanes, const double *restrict block)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        double sum = lanes->sum[lane], sum_of_squares = lanes->sum_of_squares[lane];
        for (size_t row = 0; row < ROWS; row++) {
            sum += block[row * LANES + lane];
            sum_of_squares += block[row * LANES + lane] * block[row * LANES + lane];
        }
        lanes->sum[lane] = sum;
        lanes->sum_of_squares[lane] = sum_of_squares;
    }
}

static bool sums_are_finite(const struct lanes *lanes)
{
    double totals[ROWS] = {0}, total = 0;
    for (size_t lane = 0; lane < LANES; lane += ROWS)
        for (size_t i = 0; i < ROWS; i++)
            totals[i] += lanes->sum[lane + i];
    for (size_t i = 0; i < ROWS; i++)
        total += totals[i];
    return isfinite(total);
}

static void count_non_finite(struct lanes *restrict lanes, const double *restrict block)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        double nans = lanes->nans[lane], below = lanes->negative_infs[lane], above = lanes->positive_infs[lane];
        for (size_t row = 0; row < ROWS; row++) {
            double number = block[row * LANES + lane];
            nans += isnan(number) ? 1.0 : 0.0;
            below += number == -INFINITY ? 1.0 : 0.0;
            above += number == INFINITY ? 1.0 : 0.0;
        }
        lanes->nans[lane] = nans;
        lanes->negative_infs[lane] = below;
        lanes->positive_infs[lane] = above;
    }
}

static void pad(double *block, size_t used, double neutral)
{
    for (size_t i = used; i < BLOCK; i++)
        block[i] = neutral;
}

void dv_statistics_add(struct statistics *statistics, const struct number_type *type, const void *elements, size_t size)
{
    struct lanes lanes = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        lanes.min[lane] = INFINITY;
        lanes.max[lane] = -INFINITY;
    }

    size_t count = size / type->bytes;
    for (size_t done = 0; done < count; done += BLOCK) {
        double block[BLOCK];
        size_t used = count - done < BLOCK ? count - done : BLOCK;
        type->widen(block, (const char *)elements + done * type->bytes, used);
        pad(block, used, NAN);
        add_extremes(&lanes, block);
        pad(block, used, 0);
        add_sums(&lanes, block);
        if (!sums_are_finite(&lanes))
            count_non_finite(&lanes, block);
    }

    statistics->count += count;
    for (size_t lane = 0; lane < LANES; lane++) {
        statistics->min = lesser(lanes.min[lane], statistics->min);
        statistics->max = greater(lanes.max[lane], statistics->max);
        statistics->sum += lanes.sum[lane];
        statistics->sum_of_squares += lanes.sum_of_squares[lane];
        statistics->nans += (uint64_t)lanes.nans[lane];
        statistics->negative_infs += (uint64_t)lanes.negative_infs[lane];
        statistics->positive_infs += (uint64_t)lanes.positive_infs[lane];
    }
}
