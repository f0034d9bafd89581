#include "trace/pool.h"

#include "base/containers.h"

enum { FIRST_CHUNK = 256, LARGEST_CHUNK = 64 << 10 };

void *pool_take(struct pool *pool, size_t size)
{
    size_t padding = size % sizeof(uint64_t) ? 0 : -(uintptr_t)pool->next % sizeof(uint64_t);
    if (pool->left < padding + size) {
        pool->left = size + LESSER(pool->used + FIRST_CHUNK, LARGEST_CHUNK);
        pool->next = NEW_ARRAY(char, pool->left);
        padding = 0;
    }
    pool->next += padding + size;
    pool->left -= padding + size;
    pool->used += size;
    return pool->next - size;
}

const void *pool_keep(struct pool *pool, const void *bytes, size_t size)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 33 + ((const unsigned char *)bytes)[i];
    struct pooled *recent = &pool->recent[hash * HASH_FACTOR >> (64 - POOL_CACHE_BITS)];
    if (recent->size != size || memcmp(recent->bytes, bytes, size) != 0)
        *recent = (struct pooled){memcpy(pool_take(pool, size), bytes, size), size};
    return recent->bytes;
}

const char *pool_keep_text(struct pool *pool, const char *text)
{
    return *text ? pool_keep(pool, text, strlen(text) + 1) : "";
}
