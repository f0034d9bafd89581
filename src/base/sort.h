/* Stable sorting by 64-bit keys in linear time. With qsort, sorting would cost more than the rest of a check. */
#ifndef DEPVERIFY_BASE_SORT_H
#define DEPVERIFY_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

struct keyed {
    uint64_t key;
    uint32_t index;
    uint32_t extra;
};

void sort_keys(uint64_t *keys, size_t count);
/* For keys whose low 32 bits ascend already. */
void sort_high_halves(uint64_t *keys, size_t count);
/* For records that start with their key, and have two words or four. */
enum { WIDE_RECORD_BYTES = 32 };
void sort_pairs(void *records, size_t count);
void sort_wide(void *records, size_t count);

static inline void sort_keyed(struct keyed *items, size_t count)
{
    sort_pairs(items, count);
}

/* Moves the record at order[i].index to place i, and spoils `order`. */
void permute_records(void *array, struct keyed *order, size_t count, size_t size);

/* Sorts records of `size` bytes by the key that `key_of` gives. Sort by the least significant key first. */
void sort_records(void *records, size_t count, size_t size, uint64_t (*key_of)(const void *record, const void *context),
                  const void *context);

/* A `key_of` for records that start with their key. */
static inline uint64_t leading_key(const void *record, const void *context)
{
    (void)context;
    return *(const uint64_t *)record;
}

/* The first of `count` sorted records, which each start with a uint64_t, whose key is at least `key`. */
static inline size_t lower_bound(const void *records, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        const uint64_t *middle = (const void *)((const char *)records + (low + half) * size);
        low += *middle < key ? count - half : 0;
        count = half;
    }
    return low;
}

/* For dealing items into lists: with list i counted at i + 2 and filled through i + 1, it ends up starting at i. */
static inline void counts_to_starts(uint32_t *counts, size_t size)
{
    for (size_t i = 1; i < size; i++)
        counts[i] += counts[i - 1];
}

#endif
