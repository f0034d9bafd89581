/* The exact mode: the program runs on Oclgrind, where a plugin sees each access of each kernel. */
#ifndef DEPVERIFY_OPENCL_EXACT_H
#define DEPVERIFY_OPENCL_EXACT_H

#include "opencl/layer.h"

/* Does nothing in the default mode. */
void attach_to_oclgrind(void);
bool is_simulated(void);

/* It needs the lock. The address of the storage that this thread has just had the driver allocate. */
uint64_t new_storage_address(uint64_t size);

/*
 * Oclgrind runs a kernel only once it is waited for, which may be never. These run it as soon as no user event can
 * block it, and must not be called under the lock. The first takes over a reference to the event.
 */
void simulate_kernel(depv_task task, cl_event event);
void simulate_waiting_kernels(void);

#endif
