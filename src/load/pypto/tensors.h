/* The raw tensors that memory rows name, each with the shape that its rows give it. */
#ifndef DEPVERIFY_LOAD_PYPTO_TENSORS_H
#define DEPVERIFY_LOAD_PYPTO_TENSORS_H

#include "trace/trace.h"

#include <pthread.h>

enum { TENSOR_CACHE_BITS = 8 };

struct tensor_key {
    int64_t root_index, raw_magic, location; /* enum location */
    size_t rank;
    int64_t shape[MAX_DIMS];
};

struct tensor {
    struct tensor_key key;
    uint32_t number;   /* its place in tensors.all, which is its rows' view.range_id */
    struct slot *slot; /* that it comes from or goes to; NULL if it is local or that is not known */
    UT_hash_handle hh;
};

/* Starts out zeroed, but for the lock. */
struct tensors {
    pthread_mutex_t lock;
    struct tensor *by_key, **all;
};

/* One for each thread. Starts out zeroed. */
struct tensor_cache {
    struct tensor *recent[1 << TENSOR_CACHE_BITS];
};

/* Adds the tensor if it is new. Only the first `rank` extents of the key count. */
const struct tensor *tensor_for(struct tensors *tensors, struct tensor_cache *cache, const struct tensor_key *key);

#endif
