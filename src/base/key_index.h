/* Numbers a set of sparse 64-bit keys 0, 1, 2... in ascending order. */
#ifndef DEPVERIFY_BASE_KEY_INDEX_H
#define DEPVERIFY_BASE_KEY_INDEX_H

#include "base/containers.h"
#include "base/sort.h"

#define NO_RANK UINT32_MAX

/* Keys are pairs such as (instance, operation), whose low part is mostly far below its limit. Closing that gap
 * spreads them evenly over the buckets, and keeps keys that are used together near each other in memory. */
struct key_index {
    unsigned low_bits; /* the width of the low part, at most 32; set before the first seal */
    uint64_t *keys;
    uint32_t *bucket_starts;
    size_t bucket_count;
    uint64_t first_packed;
    unsigned packed_low_bits, bucket_shift;
};

static inline void key_index_add(struct key_index *index, uint64_t key)
{
    if (!arrlenu(index->keys) || arrlast(index->keys) != key)
        arrput(index->keys, key);
}

/* Sorts the keys and drops repeats. More can be added afterwards, if it is sealed again. */
void key_index_seal(struct key_index *index);
/* Empties it, and keeps its memory if that is small. */
void key_index_clear(struct key_index *index);
void key_index_free(struct key_index *index);

static inline uint64_t key_index_pack(const struct key_index *index, uint64_t key)
{
    uint64_t low = key & ((UINT64_C(1) << index->low_bits) - 1);
    return key >> index->low_bits << index->packed_low_bits | LESSER(low, (UINT64_C(1) << index->packed_low_bits) - 1);
}

/* NO_RANK if the key is not in the set. */
static inline uint32_t key_index_rank(const struct key_index *index, uint64_t key)
{
    uint64_t bucket = (key_index_pack(index, key) - index->first_packed) >> index->bucket_shift;
    if (bucket >= index->bucket_count)
        return NO_RANK;
    uint32_t start = index->bucket_starts[bucket], end = index->bucket_starts[bucket + 1];
    uint32_t rank = start + (uint32_t)lower_bound(index->keys + start, end - start, sizeof key, key);
    return rank < end && index->keys[rank] == key ? rank : NO_RANK;
}

#endif
