/* What a run remembers of its streams, events and threads. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_ORDER_H
#define DEPVERIFY_RECORD_ORDER_H

#include "format/format.h"
#include "record/hash.h"

/* A task, or with a negative id a join point. */
struct node {
    int64_t id;
    uint32_t batch;
    int32_t func_key;
};

/* A node that all of some work comes before, or is. All zeros stands for no work. */
struct mark {
    struct node node;
    bool is_set;
    enum edge_kind kind; /* of the edges that leave it: the call that passed it on last */
};

struct marks {
    struct mark *items;
    size_t count;
    size_t capacity;
};

enum { MOST_DIRECT_WAITS = 2, RECENT_JOINS = 8 };

struct stream {
    struct mark last_launch;
    /* What that launch followed: the launch before it, that one's tail, and its waits. An early launch follows these.
     */
    struct mark followed[2 + MOST_DIRECT_WAITS];
    size_t followed_count;
    struct marks waits; /* since that launch */
    bool awaits_last_launch;

    /* The last launch and the first `waits_in_tail` of the waits. */
    struct mark tail;
    size_t waits_in_tail;

    struct mark last_record;
    struct mark known_host_mark; /* one that it is already behind */
    bool known_host_mark_is_tail;

    uint64_t number; /* in streams.csv; 0 until it has a row there */
    struct handle *device;
    struct stream *prev, *next; /* among the busy streams; prev is NULL outside of them */
};

struct handle {
    struct hash_key key;
    UT_hash_handle hh;
    struct mark mark; /* for a device, its work up to the last sync; unused for a stream */

    /* For a device alone. */
    struct stream *busy_streams; /* those that were given work since its last sync */
    struct handle *next_device;

    struct stream stream[]; /* one for a stream, and else none */
};

/* A join point and the sorted marks that it joins, for other streams that wait for the same. */
struct recent_join {
    struct mark point;
    struct marks joined;
};

/* All zeros before the first call. */
struct order {
    struct handle *handles;
    struct handle *devices;
    struct recent_join *recent_joins; /* NULL, or RECENT_JOINS of them */
    size_t join_set_count;
    int64_t last_join_id;
    uint64_t stream_count;
    uint32_t batch; /* of the latest launch; marks in earlier batches are behind the barrier */
    bool was_forgotten;
};

static inline struct handle *dv_find_handle(const struct order *order, struct hash_key key)
{
    struct handle *handle;
    FIND_BY_KEY(order->handles, key, handle);
    return handle;
}

/* NULL without memory. */
struct handle *dv_add_handle(struct order *order, struct hash_key key);
void dv_remove_handle(struct order *order, struct handle *handle);

/* Frees all of its memory. */
void dv_forget_order(struct order *order);

#endif
