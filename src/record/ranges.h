/* The address ranges that have a name at present. */
#ifndef DEPVERIFY_RECORD_RANGES_H
#define DEPVERIFY_RECORD_RANGES_H

#include <stdint.h>

/* The id of the one that holds all of [begin, end), or 0. The caller holds the writer's lock. */
uint64_t dv_range_holding(uint64_t begin, uint64_t end);

#endif
