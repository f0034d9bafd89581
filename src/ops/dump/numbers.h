/* The elements of each data type as doubles, so that one routine computes the statistics of them all. */
#ifndef DEPVERIFY_OPS_NUMBERS_H
#define DEPVERIFY_OPS_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

struct number_type {
    void (*widen)(double *restrict numbers, const void *restrict elements, size_t count);
    unsigned bytes; /* of one number; a complex element is two */
};

static inline uint32_t bfloat16_to_float_bits(uint16_t bits)
{
    return (uint32_t)bits << 16;
}

/* NULL for a type whose elements are not read as numbers. */
const struct number_type *dv_number_type(uint32_t type);

#endif
