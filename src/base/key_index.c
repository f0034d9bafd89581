#include "base/key_index.h"

static size_t drop_repeats(uint64_t *keys, size_t count)
{
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (keys[i] != keys[kept - 1])
            keys[kept++] = keys[i];
    return kept;
}

/* The width that nearly all low parts fit in. The few larger ones share a bucket. */
static unsigned usual_low_bits(const struct key_index *index, size_t count)
{
    uint32_t by_width[33] = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t low = index->keys[i] & ((UINT64_C(1) << index->low_bits) - 1);
        by_width[low ? 64 - __builtin_clzll(low) : 0]++;
    }
    unsigned bits = index->low_bits;
    for (size_t wider = 0; bits > 0 && (wider += by_width[bits]) <= count / 64;)
        bits--;
    return bits;
}

void key_index_seal(struct key_index *index)
{
    size_t count = arrlenu(index->keys);
    if (count == 0)
        return;
    sort_keys(index->keys, count);
    count = drop_repeats(index->keys, count);
    if (count >= NO_RANK / 4)
        fail("more than %u tasks or regions in one batch", NO_RANK / 4);
    arrsetlen(index->keys, count);

    index->packed_low_bits = usual_low_bits(index, count);
    index->first_packed = key_index_pack(index, index->keys[0]);
    uint64_t spread = key_index_pack(index, index->keys[count - 1]) - index->first_packed;
    for (index->bucket_shift = 0; spread >> index->bucket_shift >= 2 * count;)
        index->bucket_shift++;
    index->bucket_count = (spread >> index->bucket_shift) + 1;

    arrfill(index->bucket_starts, index->bucket_count + 1, 0);
    for (size_t i = 0; i < count; i++)
        index->bucket_starts[((key_index_pack(index, index->keys[i]) - index->first_packed) >> index->bucket_shift) +
                             1]++;
    for (size_t bucket = 0; bucket < index->bucket_count; bucket++)
        index->bucket_starts[bucket + 1] += index->bucket_starts[bucket];
}

void key_index_clear(struct key_index *index)
{
    arrrelease(index->keys);
    arrrelease(index->bucket_starts);
    index->bucket_count = 0;
}

void key_index_free(struct key_index *index)
{
    arrfree(index->keys);
    arrfree(index->bucket_starts);
    index->bucket_count = 0;
}
