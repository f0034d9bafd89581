#include "ops/dump/numbers.h"

#include "ops/describe/data_type.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* A table needs no half-precision instructions, and outruns bit arithmetic on a processor that lacks them. */
static float halves[UINT16_MAX + 1];

static void fill_halves(void)
{
    for (unsigned bits = 0; bits < 0x8000; bits++) {
        int exponent = (int)(bits >> 10);
        float fraction = (float)(bits & 0x3FF);
        if (exponent == 31)
            halves[bits] = fraction == 0 ? INFINITY : NAN;
        else
            halves[bits] = exponent == 0 ? ldexpf(fraction, -24) : ldexpf(1024 + fraction, exponent - 25);
        halves[0x8000 | bits] = -halves[bits];
    }
}

static inline float from_half(uint16_t bits)
{
    return halves[bits];
}

static inline float from_bfloat16(uint16_t bits)
{
    uint32_t wide = bfloat16_to_float_bits(bits);
    float value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

static inline float from_e5m2(uint8_t bits)
{
    return from_half((uint16_t)(bits << 8));
}

static inline float from_e4m3fn(uint8_t bits)
{
    return (bits & 0x7F) == 0x7F ? NAN : 256 * from_half((uint16_t)((bits & 0x80) << 8 | (bits & 0x7F) << 7));
}

static inline double from_e8m0(uint8_t bits)
{
    return bits == 0xFF ? NAN : ldexp(1, bits - 127);
}

/* After the sign, a prefix says how many bits the exponent has: 11 four, 10 three, 01 two, 001 one, 0001 none, and 0000
 * is a bare power of two. An exponent is a sign and a magnitude, whose leading 1 is not stored. */
static inline double from_hifloat8(uint8_t bits)
{
    unsigned body = bits & 0x7F;
    double sign = bits & 0x80 ? -1 : 1;
    if (body == 0)
        return bits ? NAN : 0;
    if (body == 0x6F)
        return sign * INFINITY;
    if (body < 8)
        return ldexp(sign, (int)body - 23);
    unsigned exponent_bits = body >= 32 ? (body >> 5) + 1 : body >> 4;
    unsigned fraction_bits = exponent_bits > 2 ? 5 - exponent_bits : 3, one = 1U << fraction_bits;
    unsigned leading = 1U << exponent_bits >> 1, stored = (body >> fraction_bits) % (1U << exponent_bits);
    int magnitude = (int)(stored | leading);
    return ldexp(sign * (one + body % one) / one, stored & leading ? -magnitude : magnitude);
}

static inline bool from_bool(uint8_t bits)
{
    return bits != 0;
}

#define NUMBER_TYPE(name, stored, convert)                                                          \
    static void widen_##name(double *restrict numbers, const void *restrict elements, size_t count) \
    {                                                                                               \
        for (size_t i = 0; i < count; i++)                                                          \
            numbers[i] = (double)convert(((const stored *)elements)[i]);                            \
    }                                                                                               \
    static const struct number_type name##_type = {widen_##name, sizeof(stored)}

NUMBER_TYPE(float32, float, );
NUMBER_TYPE(float64, double, );
NUMBER_TYPE(float16, uint16_t, from_half);
NUMBER_TYPE(bfloat16, uint16_t, from_bfloat16);
NUMBER_TYPE(e5m2, uint8_t, from_e5m2);
NUMBER_TYPE(e4m3fn, uint8_t, from_e4m3fn);
NUMBER_TYPE(e8m0, uint8_t, from_e8m0);
NUMBER_TYPE(hifloat8, uint8_t, from_hifloat8);
NUMBER_TYPE(boolean, uint8_t, from_bool);
NUMBER_TYPE(int8, int8_t, );
NUMBER_TYPE(uint8, uint8_t, );
NUMBER_TYPE(int16, int16_t, );
NUMBER_TYPE(uint16, uint16_t, );
NUMBER_TYPE(int32, int32_t, );
NUMBER_TYPE(uint32, uint32_t, );
NUMBER_TYPE(int64, int64_t, );
NUMBER_TYPE(uint64, uint64_t, );

static const struct number_type *const number_types[DATA_TYPE_COUNT] = {
    [DEPV_DT_FLOAT] = &float32_type,      [DEPV_DT_COMPLEX64] = &float32_type, [DEPV_DT_DOUBLE] = &float64_type,
    [DEPV_DT_COMPLEX128] = &float64_type, [DEPV_DT_FLOAT16] = &float16_type,   [DEPV_DT_COMPLEX32] = &float16_type,
    [DEPV_DT_BF16] = &bfloat16_type,      [DEPV_DT_FLOAT8_E5M2] = &e5m2_type,  [DEPV_DT_FLOAT8_E4M3FN] = &e4m3fn_type,
    [DEPV_DT_FLOAT8_E8M0] = &e8m0_type,   [DEPV_DT_BOOL] = &boolean_type,      [DEPV_DT_INT8] = &int8_type,
    [DEPV_DT_QINT8] = &int8_type,         [DEPV_DT_UINT8] = &uint8_type,       [DEPV_DT_QUINT8] = &uint8_type,
    [DEPV_DT_INT16] = &int16_type,        [DEPV_DT_QINT16] = &int16_type,      [DEPV_DT_UINT16] = &uint16_type,
    [DEPV_DT_QUINT16] = &uint16_type,     [DEPV_DT_INT32] = &int32_type,       [DEPV_DT_QINT32] = &int32_type,
    [DEPV_DT_UINT32] = &uint32_type,      [DEPV_DT_INT64] = &int64_type,       [DEPV_DT_UINT64] = &uint64_type,
    [DEPV_DT_HIFLOAT8] = &hifloat8_type,
};

const struct number_type *dv_number_type(uint32_t type)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_halves);
    return type < DATA_TYPE_COUNT ? number_types[type] : NULL;
}
