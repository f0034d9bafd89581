/* Keeps small texts and records for as long as the trace lives, without an allocation for each. */
#ifndef DEPVERIFY_TRACE_POOL_H
#define DEPVERIFY_TRACE_POOL_H

#include <stddef.h>

enum { POOL_CACHE_BITS = 7 };

/* Starts out zeroed, and is for one thread at a time. */
struct pool {
    char *next;
    size_t left, used;
    struct pooled {
        const void *bytes;
        size_t size;
    } recent[1 << POOL_CACHE_BITS];
};

/* The room is aligned for numbers of 64 bits if `size` is a multiple of theirs. */
void *pool_take(struct pool *pool, size_t size);
/* A million tasks may share a handful of labels, so what was kept lately is not kept again. */
const void *pool_keep(struct pool *pool, const void *bytes, size_t size);
const char *pool_keep_text(struct pool *pool, const char *text);

#endif
