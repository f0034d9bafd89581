/* Which allocation last held each byte: an interval map whose borders are all known beforehand. */
#ifndef DEPVERIFY_TRACE_HOLDERS_H
#define DEPVERIFY_TRACE_HOLDERS_H

#include "trace/trace.h"

enum { HOLDER_LEVELS = 6 }; /* of 64 bits each, for 2^32 borders */

struct holders {
    struct key_index borders;
    /* By border, for those that start an interval: the one that ends it, and its allocation. */
    struct interval {
        uint32_t end, allocation;
    } * intervals;
    uint64_t *starts[HOLDER_LEVELS]; /* a bit for each such border, then one for each word that has any */
};

struct holding {
    uint64_t begin, end;
    uint32_t allocation; /* or NO_ALLOCATION */
};

/* Nothing is held at first. `allocations` is an array. */
struct holders holders_new(const struct allocation *allocations);
void holders_free(struct holders *holders);

/* Gives the bytes of allocations[place] to it, and lists in `previous` who had them. */
void hand_bytes_to(struct holders *holders, const struct allocation *allocations, uint32_t place, uint32_t **previous);
/* The interval around the address. */
struct holding holding_at(const struct holders *holders, uint64_t address);

#endif
