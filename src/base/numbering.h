/* Numbers keys of any length 0, 1, 2... as they are first seen. */
#ifndef DEPVERIFY_BASE_NUMBERING_H
#define DEPVERIFY_BASE_NUMBERING_H

#include "base/containers.h"

#define NO_NUMBER UINT32_MAX

/* Starts out zeroed. */
struct numbering {
    struct numbered *table, *latest;
    uint32_t count;
};

uint32_t number_of(struct numbering *numbering, const void *key, size_t size);
/* Numbers the key too. */
bool is_new_key(struct numbering *numbering, const void *key, size_t size);
/* NO_NUMBER if the key was never numbered. Several threads may call it at once. */
uint32_t find_number(const struct numbering *numbering, const void *key, size_t size);
void numbering_free(struct numbering *numbering);

#endif
