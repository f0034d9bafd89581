/* The calling thread's return addresses. */
#ifndef DEPVERIFY_OPENCL_STACK_H
#define DEPVERIFY_OPENCL_STACK_H

#include <stdint.h>

/* Enough frames to get out of the layer and through a C++ binding or a library. */
enum { STACK_DEPTH = 12 };

/* The innermost first, and 0 after the last. It takes the lock. */
void read_stack(uintptr_t addresses[STACK_DEPTH]);

#endif
