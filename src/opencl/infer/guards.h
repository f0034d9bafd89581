/* Turns the branches that guard a kernel's blocks into the steps of steps.h. */
#ifndef DEPVERIFY_OPENCL_INFER_GUARDS_H
#define DEPVERIFY_OPENCL_INFER_GUARDS_H

#include "opencl/infer/ir.h"

struct guards *new_guards(const struct function *kernel);
/* A step that is true only for a work-item that gets to one of the marked blocks. Loops are taken to end. */
size_t guard_of(struct guards *guards, const bool *is_marked);
/* Adds a line of effects.h for each step so far. */
void add_step_lines(char **lines, const struct guards *guards);

#endif
