/* Allocations, frees and shared ranges. */
#ifndef DEPVERIFY_LOAD_NATIVE_LIFETIMES_H
#define DEPVERIFY_LOAD_NATIVE_LIFETIMES_H

#include "load/native/native.h"

/* Comes before the memory rows are read. */
void read_lifetimes(struct native *native);
/* The epoch, as trace/spaces.h has it, of a row with that `lastAllocation`. */
uint32_t epoch_of(const struct native *native, uint64_t last_allocation);
/* Comes after them. */
void assign_spaces(struct native *native);

#endif
