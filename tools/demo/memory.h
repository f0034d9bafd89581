#ifndef DEPVERIFY_DEMO_MEMORY_H
#define DEPVERIFY_DEMO_MEMORY_H

#include <stdio.h>
#include <stdlib.h>

/* Zeroed; the demo has no use for going on without it. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory) {
        perror("depverify-demo");
        abort();
    }
    return memory;
}

#endif
