/* Numbers to text, four digits at a time: printf would cost more than all the rest of a row. */
#ifndef DEPVERIFY_RECORD_DECIMAL_H
#define DEPVERIFY_RECORD_DECIMAL_H

#include <stdint.h>
#include <string.h>

enum {
    DECIMAL_BYTES = 32, /* the room that any number needs, since it scribbles on what follows it */
    DIGIT_GROUP = 10000,
    GROUP_BYTES = 5,
    COPY_BYTES = 8,
};

/* "0000;0001;" ... "9999;", and the size of each without its leading zeros. */
extern const char dv_digit_groups[] __attribute__((visibility("hidden")));
extern const uint8_t dv_group_sizes[DIGIT_GROUP] __attribute__((visibility("hidden")));

/* Each function writes a number and a ';', as a list wants it, and returns the end. */

static inline char *dv_put_group(char *at, size_t group, size_t size)
{
    memcpy(at, dv_digit_groups + GROUP_BYTES * (group + 1) - size, COPY_BYTES);
    return at + size;
}

char *dv_put_long_decimal(char *at, uint64_t value);

static inline char *dv_put_decimal(char *at, uint64_t value)
{
    if (__builtin_expect(value < DIGIT_GROUP, 1))
        return dv_put_group(at, value, dv_group_sizes[value]);
    if (value >= DIGIT_GROUP * DIGIT_GROUP)
        return dv_put_long_decimal(at, value);
    uint32_t high = (uint32_t)value / DIGIT_GROUP, low = (uint32_t)value % DIGIT_GROUP;
    return dv_put_group(dv_put_group(at, high, dv_group_sizes[high]) - 1, low, GROUP_BYTES);
}

static inline char *dv_put_signed_decimal(char *at, int64_t value)
{
    if (value >= 0)
        return dv_put_decimal(at, (uint64_t)value);
    *at = '-';
    return dv_put_decimal(at + 1, -(uint64_t)value);
}

#endif
