/* uthash, set up to survive a lack of memory. */
#ifndef DEPVERIFY_RECORD_HASH_H
#define DEPVERIFY_RECORD_HASH_H

#define HASH_NONFATAL_OOM 1
#include <stdint.h>
#include <uthash.h>

enum key_kind {
    KEY_SLOT,
    KEY_GRID,
    KEY_FUNCTION,
    KEY_FRAME, /* the id is func_key << 32 | depth */
    KEY_SIGNAL,
    KEY_RANGE,
    KEY_ADDRESS,
    KEY_STREAM,
    KEY_DEFAULT_STREAM, /* the id is the device */
    KEY_THREAD_STREAM,  /* the id is thread << 32 | device */
    KEY_STREAM_DEVICE,  /* the id is a stream */
    KEY_EVENT,
    KEY_CHANNEL,
    KEY_DEVICE,
    KEY_THREAD,
};

/* An id and what it is the id of. */
struct hash_key {
    uint64_t kind; /* enum key_kind */
    uint64_t id;
};

/* Ids are often aligned addresses, and uthash looks at the low bits alone. */
static inline unsigned dv_hash(struct hash_key key)
{
    uint64_t mixed = (key.id ^ key.id >> 32 ^ key.kind << 24) * UINT64_C(0x9E3779B97F4A7C15);
    return (unsigned)(mixed >> 32);
}

/* For items with a `struct hash_key key`. */
#define FIND_BY_KEY(head, wanted, item) \
    HASH_FIND_BYHASHVALUE(hh, head, &(wanted), sizeof(wanted), dv_hash(wanted), item)
#define ADD_BY_KEY(head, item) HASH_ADD_BYHASHVALUE(hh, head, key, sizeof((item)->key), dv_hash((item)->key), item)
#define WAS_ADDED(item) ((item)->hh.tbl != NULL)

#endif
