/* Turns a box in a row-major tensor into the regions of bytes that it touches. */
#ifndef DEPVERIFY_TRACE_BOX_H
#define DEPVERIFY_TRACE_BOX_H

#include "trace/region.h"

#include <stddef.h>

struct box {
    uint64_t base;
    uint64_t element_bytes; /* 0 if an element is smaller than a byte */
    unsigned element_bits;
    size_t rank;
    const int64_t *offset, *shape, *raw_shape;
};

/* Sets the element size from the tensor's size, rounded down since allocations are padded. False if under one bit. */
bool size_box_elements(struct box *box, uint64_t tensor_bytes);
/* True if the tensor has that size with no type of element: neither whole bytes, nor 1, 2, 4 or 6 bits. */
bool tensor_misfits(const struct box *box, uint64_t tensor_bytes);
bool box_is_empty(const struct box *box);
bool box_is_inside(const struct box *box);
bool box_is_whole(const struct box *box);

/* Calls `take` for the part of the box that is inside the tensor: once, or a few times if rows start within a byte.
 * False, with no call made, if that would take too many regions or addresses past 64 bits. */
bool box_regions(const struct box *box, void (*take)(struct region region, void *context), void *context);

#endif
