/* Works out a kernel's steps for single work-items of a launch. */
#ifndef DEPVERIFY_OPENCL_WORK_ITEM_H
#define DEPVERIFY_OPENCL_WORK_ITEM_H

#include "opencl/steps.h"

#include <stdbool.h>
#include <stddef.h>

/* As the program gave it: `offset` and `group_size` may be NULL. */
struct launch_range {
    unsigned rank;
    const size_t *offset, *size, *group_size;
};

/*
 * Sets `is_met` for each step that is true for a work-item at the start, the middle or the end of the range, and clears
 * it for the rest. An OP_ARGUMENT step has the argument's value as its second operand.
 */
void try_work_items(const struct step *steps, size_t count, const struct launch_range *range, bool *is_met);

#endif
