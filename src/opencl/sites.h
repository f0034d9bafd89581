/* Where in the program a call was made. Only modules and offsets are recorded; the checker finds their lines. */
#ifndef DEPVERIFY_OPENCL_SITES_H
#define DEPVERIFY_OPENCL_SITES_H

#include <stdint.h>

/* The function key of a call of this name with the calling thread's stack. It takes the lock. */
int32_t call_site(const char *name);

#endif
