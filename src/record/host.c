/* A host thread's calls on streams, events and hand-offs: which object an id means, and what the thread has waited for.
 */
#include "record/doubts.h"
#include "record/edges.h"
#include "record/stream.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <utlist.h>

/* A thread's mark is here and not in the run, so that a thread that ends leaves nothing behind. */
static THREAD_LOCAL struct {
    struct run *run; /* that the next three belong to */
    struct mark mark;
    struct mark received;   /* a channel's mark that `mark` is behind, which spares joins when threads take turns */
    uint64_t stream_number; /* of its host tasks; 0 until it has one */
    uint32_t number;
    int32_t device;
} thread;

static uint32_t thread_number(void)
{
    static uint32_t thread_count;
    if (!thread.number)
        thread.number = ++thread_count;
    return thread.number;
}

static struct handle *find(const struct run *run, enum key_kind kind, uint64_t id)
{
    return dv_find_handle(&run->order, (struct hash_key){kind, id});
}

/* Without memory, order is lost, which counts as a dropped row. */
static struct handle *find_or_add(struct run *run, struct hash_key key)
{
    struct handle *handle = dv_find_handle(&run->order, key) ?: dv_add_handle(&run->order, key);
    if (!handle)
        dv_run_drop(run, 1, (struct loss){ENOMEM, "stream order"});
    return handle;
}

static struct mark mark_of(const struct run *run, enum key_kind kind, uint64_t id)
{
    const struct handle *handle = find(run, kind, id);
    return handle ? handle->mark : (struct mark){0};
}

/* The thread's mark for another run waits in that run, in case it is continued. */
__attribute__((cold)) static void move_thread_to(struct run *run)
{
    struct hash_key key = {KEY_THREAD, thread_number()};
    struct order *left = thread.mark.is_set ? &thread.run->order : NULL;
    if (left && !left->was_forgotten) {
        struct handle *waiting = dv_find_handle(left, key) ?: dv_add_handle(left, key);
        if (waiting)
            waiting->mark = thread.mark;
        left->was_forgotten = !waiting;
    }
    thread.run = run;
    thread.mark = mark_of(run, KEY_THREAD, key.id);
    thread.received = (struct mark){0};
    thread.stream_number = 0;
}

/* As dv_lock(), and `thread` then belongs to that run. */
static inline struct run *lock_order(void)
{
    struct run *run = dv_lock();
    if (run && thread.run != run)
        move_thread_to(run);
    if (run && run->order.was_forgotten) {
        run->order.was_forgotten = false;
        dv_append_gap(run, GAP_IN_ORDER,
                      "the trace was continued after so many others that the order of its streams had been forgotten");
    }
    return run;
}

/* Runs a call that has one id and no result under the lock. */
static void locked(void (*call)(struct run *, uint64_t), uint64_t id)
{
    struct run *run = lock_order();
    if (run) {
        call(run, id);
        dv_unlock();
    }
}

static struct hash_key own_stream_key(uint64_t device)
{
    return (struct hash_key){KEY_THREAD_STREAM, (uint64_t)thread_number() << 32 | device};
}

static struct hash_key stream_key(uint64_t id)
{
    if (id == DEPV_STREAM_PER_THREAD)
        return own_stream_key((uint32_t)thread.device);
    return id ? (struct hash_key){KEY_STREAM, id} : (struct hash_key){KEY_DEFAULT_STREAM, (uint32_t)thread.device};
}

static void hand_work_to_device(struct run *run, struct stream *stream)
{
    struct handle *device = stream->device;
    device->mark = dv_after_stream(run, device->mark, stream);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a listed stream has a prev */
    DL_DELETE(device->busy_streams, stream);
    stream->prev = NULL;
}

static void remove_stream(struct run *run, struct handle *handle)
{
    if (handle->stream->prev)
        hand_work_to_device(run, handle->stream);
    dv_remove_handle(&run->order, handle);
}

static void retire_stream_by_key(struct run *run, struct hash_key key)
{
    struct handle *handle = dv_find_handle(&run->order, key);
    if (handle)
        remove_stream(run, handle);
    dv_forget_name(key);
}

static pthread_key_t thread_end;
static atomic_bool has_thread_end;

static void retire_own_streams(void *unused)
{
    (void)unused;
    struct run *run = dv_lock();
    if (!run)
        return;
    for (const struct handle *device = run->order.devices; device; device = device->next_device)
        retire_stream_by_key(run, own_stream_key(device->key.id));
    dv_unlock();
}

static void retire_own_streams_at_thread_end(void)
{
    if (!has_thread_end)
        has_thread_end = pthread_key_create(&thread_end, retire_own_streams) == 0;
    if (has_thread_end)
        pthread_setspecific(thread_end, &thread);
}

/* A plugin that has the recorder linked in may be unloaded before its threads end. */
__attribute__((destructor)) static void forget_thread_end(void)
{
    if (atomic_exchange(&has_thread_end, false))
        pthread_key_delete(thread_end);
}

/* A stream outlives the trace in which it was created, and stays on its device. */
static uint32_t device_of_stream(uint64_t id)
{
    const struct name *created = dv_find_name((struct hash_key){KEY_STREAM_DEVICE, id});
    return (uint32_t)(created ? *(const int32_t *)created->facts : thread.device);
}

static struct stream *find_or_add_stream(struct run *run, uint64_t id)
{
    struct handle *handle = find_or_add(run, stream_key(id));
    if (!handle)
        return NULL;
    if (!handle->stream->device) {
        handle->stream->device = find_or_add(run, (struct hash_key){KEY_DEVICE, device_of_stream(id)});
        if (id == DEPV_STREAM_PER_THREAD)
            retire_own_streams_at_thread_end();
    }
    return handle->stream->device ? handle->stream : NULL;
}

/* The stream, ready for more work. */
static struct stream *enqueue_on(struct run *run, uint64_t id)
{
    struct stream *stream = find_or_add_stream(run, id);
    if (!stream)
        return NULL;
    dv_stream_follow_host(run, stream, thread.mark);
    if (!stream->prev)
        DL_APPEND(stream->device->busy_streams, stream);
    return stream;
}

void depv_set_device(int32_t device)
{
    thread.device = device;
}

static void describe_stream(struct run *run, const struct stream *stream, uint64_t id)
{
    enum stream_kind kind = id == DEPV_STREAM_PER_THREAD ? STREAM_PER_THREAD : id ? STREAM_CREATED : STREAM_DEFAULT;
    const struct name *name = dv_find_name(stream_key(id));
    struct row row;
    dv_row_begin(&row, &dv_stream_file);
    dv_row_uint(&row, stream->number);
    dv_row_word(&row, dv_stream_words[kind]);
    dv_row_hex(&row, id);
    dv_row_int(&row, (int32_t)stream->device->key.id);
    dv_row_id(&row, kind == STREAM_PER_THREAD ? thread_number() : 0);
    dv_row_text(&row, name ? name->text : NULL);
    dv_row_uint(&row, ++run->last_ordinal);
    if (name || kind == STREAM_PER_THREAD)
        dv_run_use_format_2(run);
    dv_append(run, &row);
}

static void describe_host_thread(struct run *run)
{
    struct row row;
    dv_row_begin(&row, &dv_stream_file);
    dv_row_uint(&row, thread.stream_number);
    dv_row_word(&row, dv_stream_words[STREAM_HOST]);
    dv_row_empty(&row, STREAM_THREAD - STREAM_HANDLE);
    dv_row_uint(&row, thread_number());
    dv_row_text(&row, NULL);
    dv_row_uint(&row, ++run->last_ordinal);
    dv_run_use_format_2(run);
    dv_append(run, &row);
}

void depv_name_stream(uint64_t stream, const char *name)
{
    struct run *run = lock_order();
    if (!run)
        return;
    dv_keep_name(run, &(struct name){.key = stream_key(stream), .text = name});
    const struct handle *handle = dv_find_handle(&run->order, stream_key(stream));
    if (handle && handle->stream->number)
        describe_stream(run, handle->stream, stream);
    dv_unlock();
}

/* The locked run, moved on to the task's batch. NULL if it cannot take the task. */
static inline struct run *lock_for_launch(depv_task task, const char *call)
{
    struct run *run = dv_accept(dv_task_fault(task), call) ? lock_order() : NULL;
    if (run && task.batch < run->order.batch) {
        const char *cause =
            "a task of a later batch was launched before it, so no barrier lies between the two batches";
        dv_run_drop(run, 1, (struct loss){EINVAL, call, cause});
        dv_unlock();
        return NULL;
    }
    if (run)
        run->order.batch = task.batch;
    return run;
}

/* It comes after the task's edges, so that in a trace that was cut short a launched task has them all. */
static inline void append_launch(struct run *run, depv_task task, const uint64_t *id, uint64_t number, bool is_early)
{
    struct row row;
    dv_row_begin(&row, &dv_launch_file);
    ROW_INTS(&row, task.batch, dv_task_id(task));
    if (id)
        dv_row_hex(&row, *id);
    else
        dv_row_empty(&row, 1);
    dv_row_uint(&row, number);
    dv_row_flag(&row, is_early);
    dv_append(run, &row);
}

static void launch(const char *call, uint64_t id, depv_task task, bool is_early)
{
    struct run *run = lock_for_launch(task, call);
    if (!run)
        return;
    if (is_early)
        dv_run_use_format_2(run);
    struct stream *stream = enqueue_on(run, id);
    if (stream && !stream->number) {
        stream->number = ++run->order.stream_count;
        describe_stream(run, stream, id);
    }
    if (stream) {
        dv_stream_launch(run, stream, dv_task_node(task), is_early);
        append_launch(run, task, &id, stream->number, is_early);
    }
    dv_unlock();
}

void depv_stream_launch(uint64_t stream, depv_task task)
{
    launch(__func__, stream, task, false);
}

void depv_stream_launch_early(uint64_t stream, depv_task task)
{
    launch(__func__, stream, task, true);
}

void depv_host_task(depv_task task)
{
    struct run *run = lock_for_launch(task, __func__);
    if (!run)
        return;
    if (!thread.stream_number) {
        thread.stream_number = ++run->order.stream_count;
        describe_host_thread(run);
    }
    if (dv_is_pending(run, thread.mark))
        dv_append_edge(run, thread.mark, dv_task_node(task));
    thread.mark = (struct mark){dv_task_node(task), true, KIND_HOST};
    append_launch(run, task, NULL, thread.stream_number, false);
    dv_unlock();
}

void depv_event_record(uint64_t event, uint64_t stream)
{
    struct run *run = lock_order();
    if (!run)
        return;
    struct stream *source = enqueue_on(run, stream);
    struct handle *recorded = source ? find_or_add(run, (struct hash_key){KEY_EVENT, event}) : NULL;
    if (recorded)
        recorded->mark = source->last_record = dv_stream_tail(run, source, KIND_EVENT);
    dv_unlock();
}

void depv_stream_wait(uint64_t stream, uint64_t event)
{
    struct run *run = lock_order();
    if (!run)
        return;
    const struct handle *recorded = find(run, KEY_EVENT, event);
    struct stream *target = recorded ? enqueue_on(run, stream) : NULL;
    if (target)
        dv_stream_wait(run, target, recorded->mark);
    dv_unlock();
}

static void gain(struct run *run, struct mark mark, enum edge_kind kind)
{
    thread.mark = dv_join(run, thread.mark, dv_passed_by(mark, kind));
}

static void sync_stream(struct run *run, uint64_t id)
{
    struct handle *handle = dv_find_handle(&run->order, stream_key(id));
    if (handle)
        thread.mark = dv_after_stream(run, thread.mark, handle->stream);
}

static void sync_event(struct run *run, uint64_t id)
{
    gain(run, mark_of(run, KEY_EVENT, id), KIND_SYNC);
}

static void sync_device(struct run *run, uint64_t id)
{
    struct handle *device = find(run, KEY_DEVICE, id);
    if (!device)
        return;
    bool device_covers_host = dv_is_same_mark(thread.mark, device->mark);
    while (device->busy_streams)
        hand_work_to_device(run, device->busy_streams);
    if (device_covers_host)
        thread.mark = device->mark;
    else
        gain(run, device->mark, KIND_SYNC);
}

static void send_on(struct run *run, uint64_t id)
{
    struct handle *channel = find_or_add(run, (struct hash_key){KEY_CHANNEL, id});
    if (!channel)
        return;
    struct mark sent = dv_passed_by(thread.mark, KIND_HANDOFF);
    if (dv_is_same_mark(channel->mark, thread.received) || !dv_is_pending(run, channel->mark))
        channel->mark = thread.received = sent;
    else
        channel->mark = dv_join(run, channel->mark, sent);
}

static void receive_from(struct run *run, uint64_t id)
{
    struct mark sent = mark_of(run, KEY_CHANNEL, id);
    if (!dv_is_same_mark(sent, thread.received))
        gain(run, sent, KIND_HANDOFF);
    thread.received = sent;
}

static void retire_stream(struct run *run, uint64_t id)
{
    retire_stream_by_key(run, stream_key(id));
    dv_forget_name((struct hash_key){KEY_STREAM_DEVICE, id});
}

static void retire(struct run *run, enum key_kind kind, uint64_t id)
{
    struct handle *handle = find(run, kind, id);
    if (handle)
        dv_remove_handle(&run->order, handle);
}

static void retire_event(struct run *run, uint64_t id)
{
    retire(run, KEY_EVENT, id);
}

static void retire_channel(struct run *run, uint64_t id)
{
    retire(run, KEY_CHANNEL, id);
}

/* Either a destroy went unreported or this is the same stream, so its work may or may not come before the new work. */
static struct mark doubt_order_after(struct run *run, struct mark tail, uint64_t id)
{
    static const char remedy[] = "call depv_stream_create once for each stream, and depv_stream_retire when it ends";
    char reason[128];
    snprintf(reason, sizeof reason,
             "depv_stream_create was called twice for stream 0x%" PRIx64 ", which was still live", id);
    if (dv_run_is_news(run, (struct loss){.what = remedy}))
        dv_complain("depverify: %s; %s", reason, remedy);
    struct mark point = dv_new_join_point(run, KIND_STREAM);
    dv_append_uncertain_edge(run, tail.node, point.node, &(depv_doubt){reason, remedy});
    return point;
}

static void create_stream(struct run *run, uint64_t id)
{
    struct handle *live = dv_find_handle(&run->order, stream_key(id));
    struct mark tail = live ? dv_stream_tail(run, live->stream, KIND_STREAM) : (struct mark){0};
    if (live)
        remove_stream(run, live);
    if (stream_key(id).kind == KEY_STREAM)
        dv_keep_name(run, &(struct name){{KEY_STREAM_DEVICE, id}, NULL, NULL, &thread.device, sizeof thread.device});
    struct stream *stream = find_or_add_stream(run, id);
    if (stream && dv_is_pending(run, tail))
        dv_stream_wait(run, stream, doubt_order_after(run, tail, id));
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
