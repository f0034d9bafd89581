#include "kernels.h"

#include <math.h>

static float left_of(const float *values, size_t i)
{
    return i % COLUMNS > 0 ? values[i - 1] : 0;
}

static float right_of(const float *values, size_t i)
{
    return i % COLUMNS < COLUMNS - 1 ? values[i + 1] : 0;
}

void convolve(const uint64_t *args)
{
    const float *x = device_memory(args[0]);
    float *y = device_memory(args[1]);
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = 1.5F * x[i] - 0.25F * (left_of(x, i) + right_of(x, i));
}

void rectify(const uint64_t *args)
{
    const float *x = device_memory(args[0]);
    float *y = device_memory(args[1]);
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = fmaxf(x[i], 0);
}

void pool(const uint64_t *args)
{
    const float *x = device_memory(args[0]);
    float *y = device_memory(args[1]);
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = (left_of(x, i) + x[i] + right_of(x, i)) / 3;
}

void add(const uint64_t *args)
{
    const float *a = device_memory(args[0]), *b = device_memory(args[1]);
    float *y = device_memory(args[2]);
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = a[i] + b[i];
}

void exponentiate(const uint64_t *args)
{
    const float *x = device_memory(args[0]);
    float *y = device_memory(args[1]);
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = expf(x[i]);
}

void normalise(const uint64_t *args)
{
    const float *x = device_memory(args[0]);
    float *y = device_memory(args[1]), *sums = device_memory(args[2]);
    for (size_t i = 0; i < ELEMENTS; i++)
        sums[i / COLUMNS] = (i % COLUMNS ? sums[i / COLUMNS] : 0) + x[i];
    for (size_t i = 0; i < ELEMENTS; i++)
        y[i] = x[i] / sums[i / COLUMNS];
}
