/* Numbers to text, four digits at a time: printf would cost more than all the rest of a row. */
#ifndef DEPVERIFY_RECORD_DECIMAL_H
#define DEPVERIFY_RECORD_DECIMAL_H

#include <stdint.h>
#include <string.h>

/* The room that any number needs; a short one may scribble on what follows it. */
enum { DECIMAL_BYTES = 24, DIGIT_GROUP = 10000 };

/* "0000" "0001" ... "9999" */
extern const char dv_digit_groups[] __attribute__((visibility("hidden")));

/* Each returns the end of what it wrote. */
char *dv_put_long_decimal(char *at, uint64_t value);

static inline char *dv_put_decimal(char *at, uint64_t value)
{
    if (value >= DIGIT_GROUP)
        return dv_put_long_decimal(at, value);
    size_t zeros = (size_t)(value < 10) + (value < 100) + (value < 1000);
    memcpy(at, dv_digit_groups + 4 * value + zeros, 4);
    return at + 4 - zeros;
}

static inline char *dv_put_signed_decimal(char *at, int64_t value)
{
    *at = '-';
    return dv_put_decimal(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

#endif
