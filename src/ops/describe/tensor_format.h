/* GE's format words: a format in bits 0-7, a sub-format in bits 8-23 and a C0 code in bits 24-27. */
#ifndef DEPVERIFY_OPS_TENSOR_FORMAT_H
#define DEPVERIFY_OPS_TENSOR_FORMAT_H

#include "ops/describe/data_type.h"

enum { FORMAT_COUNT = 55, SUB_FORMAT_SHIFT = 8, MAX_SUB_FORMAT = 0xFFFF, C0_SHIFT = 24 };

static inline uint32_t format_base(uint32_t word)
{
    return word & 0xFF;
}

static inline uint32_t format_sub(uint32_t word)
{
    return word >> SUB_FORMAT_SHIFT & MAX_SUB_FORMAT;
}

/* The block size C0, or 0 if the word names none. */
static inline uint32_t format_c0(uint32_t word)
{
    return UINT32_C(1) << (word >> C0_SHIFT & 0xF) >> 1;
}

/* Such as "NC1HWC0", or NULL for a number that is no format. */
const char *dv_format_name(uint32_t word);

/* That name, or else what is written into `label`: "FRACTAL_Z:32" with a sub-format, or the number. */
const char *dv_format_label(uint32_t word, char label[LABEL_BYTES]);

/* For a format that stores a tensor in padded blocks, the least rank of such storage; for a plain format 0. */
unsigned dv_format_blocked_rank(uint32_t word);

#endif
