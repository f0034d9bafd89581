/* The allocations that are live. Freed ones are forgotten: the checker works out whose bytes an access touched. */
#ifndef DEPVERIFY_RECORD_ALLOCATIONS_H
#define DEPVERIFY_RECORD_ALLOCATIONS_H

#include "record/run.h"

/* The caller of all these holds the writer's lock. */

/* The id of the latest allocation, or 0. */
extern uint64_t dv_last_allocation __attribute__((visibility("hidden")));

/* Returns its id, or 0 without memory. */
uint64_t dv_add_allocation(struct run *run, uint64_t begin, uint64_t end, const char *name);

/* Ends the latest live allocation that starts there and returns its id, or 0 if there is none. */
uint64_t dv_remove_allocation(uint64_t begin);

/* Writes those that were made while another trace was being recorded. */
void dv_write_inherited_allocations(struct run *run);

#endif
