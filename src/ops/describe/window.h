/* The memory that an operator touches through one tensor. The hazard check and the dumps both go by it. */
#ifndef DEPVERIFY_OPS_WINDOW_H
#define DEPVERIFY_OPS_WINDOW_H

#include "depverify/op_types.h"
#include "format/op_format.h"

enum window_kind {
    WINDOW_NONE,          /* absent, or on the chip */
    WINDOW_BOX,           /* exactly the box, which may be empty */
    WINDOW_OUT_OF_BOUNDS, /* the box, which reaches past the tensor */
    WINDOW_UNKNOWN,       /* some part of the tensor */
};

/* A box (offset, shape) in a row-major array of `whole` elements, stored in `bytes` bytes from `base` on. */
struct window {
    enum window_kind kind;
    uint64_t base, bytes;
    uint32_t type; /* DEPV_DT_UNDEFINED where the elements are plain bytes */
    unsigned bits;
    size_t rank;
    uint64_t whole[DEPV_OP_MAX_RANK], offset[DEPV_OP_MAX_RANK], shape[DEPV_OP_MAX_RANK];
};

/* Returns NULL, or what is wrong with the tensor. */
const char *dv_window_of(const depv_tensor *tensor, enum tensor_io io, struct window *window);

uint64_t dv_window_elements(const struct window *window);

bool dv_window_contains(const struct window *window, uint64_t address);

/* A box that is not empty, as equally long stretches of memory in ascending order. */
struct runs {
    uint64_t count, bits;
    size_t outer_rank;
};
struct runs dv_window_runs(const struct window *window);

/* In bits from the base. */
uint64_t dv_window_run_start(const struct window *window, struct runs runs, uint64_t run);

static inline uint64_t bytes_for_bits(uint64_t bits)
{
    return bits / 8 + (bits % 8 != 0);
}

#endif
