/* Turns a box in a row-major tensor into the regions of bytes that it touches. */
#ifndef DEPVERIFY_TRACE_BOX_H
#define DEPVERIFY_TRACE_BOX_H

#include "trace/region.h"

#include <stddef.h>

struct box {
    uint64_t base;
    uint64_t element_units, byte_units; /* an element has their quotient in bytes: 4 and 1, or 3 and 2 for 12 bits */
    size_t rank;
    const int64_t *offset, *shape, *raw_shape;
};

/* These set the element size from the tensor's size, and return false if it is under one bit. For the first, the tensor
 * fills those bytes, but for the spare bits of the last. For the second, the size is rounded down to bytes or bits. */
bool size_box_elements(struct box *box, uint64_t tensor_bytes);
bool size_padded_elements(struct box *box, uint64_t tensor_bytes);
/* 0 unless an element has whole bytes. */
static inline uint64_t box_element_bytes(const struct box *box)
{
    return box->byte_units == 1 ? box->element_units : 0;
}
/* True if the tensor has that size with no type of element: neither whole bytes, nor 1, 2, 4 or 6 bits. */
bool tensor_misfits(const struct box *box, uint64_t tensor_bytes);
bool box_is_empty(const struct box *box);
bool box_is_inside(const struct box *box);
bool box_is_whole(const struct box *box);

/* Calls `take` for the part of the box that is inside the tensor: once, or a few times if rows start within a byte.
 * False, with no call made, if that would take too many regions or addresses past 64 bits. */
bool box_regions(const struct box *box, void (*take)(struct region region, void *context), void *context);

/* The bytes of a tensor that fills `bytes` from `base`, with strides in elements of any sign. `levels` has room for
 * `rank` of them, and no extent is 0. False if no element size fits. */
bool strided_region(uint64_t base, uint64_t bytes, size_t rank, const int64_t *shape, const int64_t *strides,
                    struct level *levels, struct region *region, uint64_t *element_bytes);

#endif
