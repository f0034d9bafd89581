#include "record/order.h"

static bool is_stream(struct hash_key key)
{
    return key.kind == KEY_STREAM || key.kind == KEY_DEFAULT_STREAM || key.kind == KEY_THREAD_STREAM;
}

struct handle *dv_add_handle(struct order *order, struct hash_key key)
{
    struct handle *handle = calloc(1, sizeof *handle + (is_stream(key) ? sizeof *handle->stream : 0));
    if (!handle)
        return NULL;
    handle->key = key;
    ADD_BY_KEY(order->handles, handle);
    if (!WAS_ADDED(handle)) {
        free(handle);
        return NULL;
    }
    if (key.kind == KEY_DEVICE) {
        handle->next_device = order->devices;
        order->devices = handle;
    }
    return handle;
}

void dv_remove_handle(struct order *order, struct handle *handle)
{
    HASH_DEL(order->handles, handle);
    if (is_stream(handle->key))
        free(handle->stream->waits.items);
    free(handle);
}

void dv_forget_order(struct order *order)
{
    while (order->handles)
        dv_remove_handle(order, order->handles); /* NOLINT(clang-analyzer-unix.Malloc): that moves `handles` on */
    for (size_t i = 0; order->recent_joins && i < RECENT_JOINS; i++)
        free(order->recent_joins[i].joined.items);
    free(order->recent_joins);
    order->recent_joins = NULL;
    order->devices = NULL;
    order->was_forgotten = true;
}
