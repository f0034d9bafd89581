/*
 * Streams, events, syncs and hand-offs, turned into edges.
 *
 * Each of them remembers one mark: a node that all the work behind it reaches. Where two marks meet, a join point takes
 * their place. So a call writes a bounded number of rows, and an object needs constant memory.
 */
#include "record/edges.h"
#include "record/writer.h"

#include <utlist.h>

struct mark {
    struct node node;
    bool is_set;
    enum edge_kind kind; /* of the edges that leave it: the call that passed it on last */
};

enum handle_kind { STREAM, EVENT, CHANNEL, DEVICE, THREAD };

struct handle {
    struct hash_key key;
    UT_hash_handle hh;

    /* For a stream, what it has waited for since its last launch; for a device, its work up to the last sync. */
    struct mark mark;

    /* For a stream alone. */
    struct mark last_launch;
    bool mark_covers_launch;
    struct mark known_host_mark; /* one that it is already behind */
    struct handle *device;
    struct handle *prev, *next; /* among the busy streams; prev is NULL outside of them */

    /* For a device alone: the streams that were given work since its last sync. */
    struct handle *busy_streams;
};

/* A thread's mark is here and not in the run, so that a thread that ends leaves nothing behind. */
static THREAD_LOCAL struct {
    struct mark mark;
    struct run *run; /* that the mark belongs to */
    uint64_t id;
    int32_t device;
} thread;

static struct handle *find(struct run *run, enum handle_kind kind, uint64_t id)
{
    struct hash_key key = {kind, id};
    struct handle *handle;
    FIND_BY_KEY(run->order.handles, key, handle);
    return handle;
}

static struct handle *try_find_or_add(struct run *run, enum handle_kind kind, uint64_t id)
{
    struct handle *handle = find(run, kind, id);
    if (handle)
        return handle;
    handle = calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    handle->key = (struct hash_key){kind, id};
    ADD_BY_KEY(run->order.handles, handle);
    if (WAS_ADDED(handle))
        return handle;
    free(handle);
    return NULL;
}

/* Without memory, order is lost, which counts as a dropped row. */
static struct handle *find_or_add(struct run *run, enum handle_kind kind, uint64_t id)
{
    struct handle *handle = try_find_or_add(run, kind, id);
    if (!handle)
        dv_run_drop(run, 1, ENOMEM, "stream order");
    return handle;
}

static void remove_handle(struct run *run, struct handle *handle)
{
    HASH_DEL(run->order.handles, handle);
    free(handle);
}

static struct mark mark_of(struct run *run, enum handle_kind kind, uint64_t id)
{
    const struct handle *handle = find(run, kind, id);
    return handle ? handle->mark : (struct mark){0};
}

/* The calling thread's mark. One for another run waits in that run, in case it is continued. */
static struct mark *host_mark(struct run *run)
{
    static uint64_t thread_count;
    if (thread.run == run)
        return &thread.mark;
    if (!thread.id)
        thread.id = ++thread_count;
    struct handle *waiting = thread.mark.is_set ? try_find_or_add(thread.run, THREAD, thread.id) : NULL;
    if (waiting)
        waiting->mark = thread.mark;
    else if (thread.mark.is_set)
        thread.run->dropped_rows++;
    thread.run = run;
    thread.mark = mark_of(run, THREAD, thread.id);
    return &thread.mark;
}

static bool is_same(struct mark a, struct mark b)
{
    return a.is_set == b.is_set && a.node.id == b.node.id && a.node.batch == b.node.batch;
}

static struct mark passed_by(struct mark mark, enum edge_kind kind)
{
    mark.kind = kind;
    return mark;
}

static void append_edge(struct run *run, struct mark from, struct node to)
{
    struct row row;
    dv_edge_row(&row, from.node, to, from.kind, NO_SLOT);
    dv_append(run, &row);
}

static bool is_implied_by(struct mark mark, struct mark other)
{
    return !mark.is_set || is_same(mark, other) || (other.is_set && mark.node.batch < other.node.batch);
}

static struct mark join(struct run *run, struct mark old, struct mark added)
{
    if (is_implied_by(added, old))
        return old;
    if (is_implied_by(old, added))
        return added;
    struct node point = {.id = --run->order.last_join_id, .batch = added.node.batch};
    append_edge(run, old, point);
    append_edge(run, added, point);
    return (struct mark){point, true, added.kind};
}

static void wait_for(struct run *run, struct handle *stream, struct mark mark)
{
    if (!is_implied_by(mark, stream->last_launch))
        stream->mark = join(run, stream->mark, mark);
}

/* All that the stream has been given. */
static struct mark tail_of(struct run *run, struct handle *stream, enum edge_kind kind)
{
    if (is_implied_by(stream->mark, stream->last_launch))
        return passed_by(stream->last_launch, kind);
    if (!stream->mark_covers_launch)
        stream->mark = join(run, passed_by(stream->last_launch, kind), stream->mark);
    stream->mark_covers_launch = true;
    return passed_by(stream->mark, kind);
}

/* The mark, moved behind the stream. A loop of launches and syncs needs no join point. */
static struct mark after_stream(struct run *run, struct mark mark, struct handle *stream)
{
    struct mark tail = tail_of(run, stream, KIND_SYNC);
    if (!is_same(mark, stream->known_host_mark))
        return join(run, mark, tail);
    return stream->known_host_mark = tail;
}

static struct handle *find_or_add_stream(struct run *run, uint64_t id)
{
    struct handle *stream = find_or_add(run, STREAM, id);
    if (stream && !stream->device)
        stream->device = find_or_add(run, DEVICE, (uint32_t)thread.device);
    return stream && stream->device ? stream : NULL;
}

/* The stream, ready for more work: whatever a thread gives it comes after what that thread has waited for. */
static struct handle *enqueue_on(struct run *run, uint64_t id)
{
    struct handle *stream = find_or_add_stream(run, id);
    if (!stream)
        return NULL;
    struct mark host = *host_mark(run);
    if (!is_implied_by(host, stream->known_host_mark)) {
        wait_for(run, stream, host);
        stream->known_host_mark = host;
    }
    if (!stream->prev)
        DL_APPEND(stream->device->busy_streams, stream);
    return stream;
}

static void hand_work_to_device(struct run *run, struct handle *stream)
{
    struct handle *device = stream->device;
    device->mark = after_stream(run, device->mark, stream);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a listed stream has a prev */
    DL_DELETE(device->busy_streams, stream);
    stream->prev = NULL;
}

static void order_before(struct run *run, struct mark from, struct node task)
{
    if (from.is_set && from.node.batch == task.batch)
        append_edge(run, from, task);
}

static bool is_in_later_batch(struct mark mark, struct node task)
{
    return mark.is_set && mark.node.batch > task.batch;
}

static void launch(struct run *run, struct handle *stream, struct node task)
{
    if (is_in_later_batch(stream->last_launch, task) || is_in_later_batch(stream->mark, task)) {
        dv_run_drop(run, 1, EINVAL, "a launch into an earlier batch");
        return;
    }
    order_before(run, stream->last_launch, task);
    order_before(run, stream->mark, task);
    stream->last_launch = (struct mark){task, true, KIND_STREAM};
    stream->mark = (struct mark){0};
    stream->mark_covers_launch = false;
}

void depv_set_device(int32_t device)
{
    thread.device = device;
}

void depv_stream_launch(uint64_t stream, depv_task task)
{
    if (!dv_accept(dv_is_valid_task(task), __func__))
        return;
    struct row row;
    dv_row_begin(&row, &dv_launch_file);
    ROW_INTS(&row, task.batch, dv_task_id(task));
    dv_row_hex(&row, stream);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    struct handle *target = enqueue_on(run, stream);
    if (target)
        launch(run, target, dv_task_node(task));
    dv_append(run, &row);
    dv_unlock();
}

void depv_event_record(uint64_t event, uint64_t stream)
{
    struct run *run = dv_lock();
    if (!run)
        return;
    struct handle *source = enqueue_on(run, stream);
    struct handle *recorded = source ? find_or_add(run, EVENT, event) : NULL;
    if (recorded)
        recorded->mark = tail_of(run, source, KIND_EVENT);
    dv_unlock();
}

void depv_stream_wait(uint64_t stream, uint64_t event)
{
    struct run *run = dv_lock();
    if (!run)
        return;
    const struct handle *recorded = find(run, EVENT, event);
    struct handle *target = recorded ? enqueue_on(run, stream) : NULL;
    if (target)
        wait_for(run, target, recorded->mark);
    dv_unlock();
}

/* Runs a call that has one id and no result under the lock. */
static void locked(void (*call)(struct run *, uint64_t), uint64_t id)
{
    struct run *run = dv_lock();
    if (run) {
        call(run, id);
        dv_unlock();
    }
}

static void gain(struct run *run, struct mark mark, enum edge_kind kind)
{
    struct mark *host = host_mark(run);
    *host = join(run, *host, passed_by(mark, kind));
}

static void sync_stream(struct run *run, uint64_t id)
{
    struct handle *stream = find(run, STREAM, id);
    struct mark *host = host_mark(run);
    if (stream)
        *host = after_stream(run, *host, stream);
}

static void sync_event(struct run *run, uint64_t id)
{
    gain(run, mark_of(run, EVENT, id), KIND_SYNC);
}

static void sync_device(struct run *run, uint64_t id)
{
    struct handle *device = find(run, DEVICE, id);
    if (!device)
        return;
    struct mark *host = host_mark(run);
    bool device_covers_host = is_same(*host, device->mark);
    while (device->busy_streams)
        hand_work_to_device(run, device->busy_streams);
    if (device_covers_host)
        *host = device->mark;
    else
        gain(run, device->mark, KIND_SYNC);
}

static void send_on(struct run *run, uint64_t id)
{
    struct handle *channel = find_or_add(run, CHANNEL, id);
    if (channel)
        channel->mark = join(run, channel->mark, passed_by(*host_mark(run), KIND_HANDOFF));
}

static void receive_from(struct run *run, uint64_t id)
{
    gain(run, mark_of(run, CHANNEL, id), KIND_HANDOFF);
}

static void retire(struct run *run, enum handle_kind kind, uint64_t id)
{
    struct handle *handle = find(run, kind, id);
    if (!handle)
        return;
    if (handle->prev)
        hand_work_to_device(run, handle);
    remove_handle(run, handle);
}

static void retire_stream(struct run *run, uint64_t id)
{
    retire(run, STREAM, id);
}

static void retire_event(struct run *run, uint64_t id)
{
    retire(run, EVENT, id);
}

static void retire_channel(struct run *run, uint64_t id)
{
    retire(run, CHANNEL, id);
}

static void create_stream(struct run *run, uint64_t id)
{
    retire_stream(run, id);
    find_or_add_stream(run, id);
}

void depv_stream_create(uint64_t stream)
{
    locked(create_stream, stream);
}

void depv_stream_sync(uint64_t stream)
{
    locked(sync_stream, stream);
}

void depv_event_sync(uint64_t event)
{
    locked(sync_event, event);
}

void depv_device_sync(void)
{
    locked(sync_device, (uint32_t)thread.device);
}

void depv_handoff_send(uint64_t channel)
{
    locked(send_on, channel);
}

void depv_handoff_receive(uint64_t channel)
{
    locked(receive_from, channel);
}

void depv_stream_retire(uint64_t stream)
{
    locked(retire_stream, stream);
}

void depv_event_retire(uint64_t event)
{
    locked(retire_event, event);
}

void depv_handoff_retire(uint64_t channel)
{
    locked(retire_channel, channel);
}
