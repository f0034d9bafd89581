/* A built program, and what is known of its kernels. */
#ifndef DEPVERIFY_OPENCL_PROGRAMS_H
#define DEPVERIFY_OPENCL_PROGRAMS_H

#include "opencl/memory.h"

struct program {
    struct object object;
    char *effects;           /* the lines of effects.h; NULL if nothing is known */
    struct memory variables; /* stands for all those at program scope */
};

#endif
