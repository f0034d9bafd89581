#include "load/pypto/tensors.h"

#include "base/parallel.h"

struct lookup {
    struct tensors *tensors;
    const struct tensor_key *key;
    struct tensor *found;
};

static size_t key_size(const struct tensor_key *key)
{
    return offsetof(struct tensor_key, shape) + key->rank * sizeof *key->shape;
}

static void find_or_add(void *context)
{
    struct lookup *lookup = context;
    struct tensors *tensors = lookup->tensors;
    size_t size = key_size(lookup->key);
    HASH_FIND(hh, tensors->by_key, lookup->key, size, lookup->found);
    if (lookup->found)
        return;
    struct tensor *added = lookup->found = NEW_ZEROED(struct tensor, 1);
    memcpy(&added->key, lookup->key, size);
    added->number = (uint32_t)arrlenu(tensors->all);
    arrput(tensors->all, added);
    HASH_ADD(hh, tensors->by_key, key, size, added);
}

const struct tensor *tensor_for(struct tensors *tensors, struct tensor_cache *cache, const struct tensor_key *key)
{
    struct tensor **recent = &cache->recent[(uint64_t)key->raw_magic * HASH_FACTOR >> (64 - TENSOR_CACHE_BITS)];
    if (*recent && memcmp(&(*recent)->key, key, key_size(key)) == 0)
        return *recent;
    struct lookup lookup = {tensors, key, NULL};
    run_locked(&tensors->lock, find_or_add, &lookup);
    return *recent = lookup.found;
}
