#include "record/stream.h"

#include "record/edges.h"

/* A stream that only ever waits has its waits joined at this many. */
enum { MOST_WAITS = 4096, WAITS_WORTH_KEEPING = 64 };

static const struct mark no_mark;

static void add_wait(struct run *run, struct stream *stream, struct mark mark)
{
    struct marks *waits = &stream->waits;
    if (!dv_is_pending(run, mark) || (waits->count && dv_is_same_mark(mark, waits->items[waits->count - 1])))
        return;
    if (waits->count == MOST_WAITS) {
        waits->items[0] = dv_join_all(run, waits->items, waits->count, no_mark);
        waits->count = 1;
        stream->waits_in_tail = 0;
    }
    if (waits->count < waits->capacity || dv_reserve_marks(waits, waits->count + 1))
        waits->items[waits->count++] = mark;
    else
        dv_run_drop(run, 1, (struct loss){ENOMEM, "stream order"});
}

void dv_stream_wait(struct run *run, struct stream *stream, struct mark mark)
{
    if (dv_is_same_mark(mark, stream->last_launch) || dv_is_same_mark(mark, stream->tail))
        stream->awaits_last_launch = true;
    else
        add_wait(run, stream, mark);
}

void dv_stream_follow_host(struct run *run, struct stream *stream, struct mark host)
{
    if (dv_is_same_mark(host, stream->known_host_mark)) {
        stream->awaits_last_launch |= stream->known_host_mark_is_tail;
    } else if (dv_is_pending(run, host)) {
        dv_stream_wait(run, stream, host);
        stream->known_host_mark = host;
        stream->known_host_mark_is_tail = false;
    }
}

/* One mark for the waits that the tail lacks. */
static struct mark join_new_waits(struct run *run, const struct stream *stream)
{
    return dv_join_all(run, stream->waits.items + stream->waits_in_tail, stream->waits.count - stream->waits_in_tail,
                       stream->last_record);
}

struct mark dv_stream_tail(struct run *run, struct stream *stream, enum edge_kind kind)
{
    if (stream->waits_in_tail < stream->waits.count) {
        stream->tail = dv_join(run, dv_passed_by(stream->tail, kind), join_new_waits(run, stream));
        stream->waits_in_tail = stream->waits.count;
    }
    return dv_passed_by(stream->tail, kind);
}

struct mark dv_after_stream(struct run *run, struct mark mark, struct stream *stream)
{
    struct mark tail = dv_stream_tail(run, stream, KIND_SYNC);
    if (!dv_is_same_mark(mark, stream->known_host_mark))
        return dv_join(run, mark, tail);
    stream->known_host_mark_is_tail = true;
    return stream->known_host_mark = tail;
}

static void follow(struct run *run, struct stream *stream, struct mark mark, struct node task)
{
    if (!dv_is_pending(run, mark))
        return;
    for (size_t i = 0; i < stream->followed_count; i++)
        if (dv_is_same_mark(mark, stream->followed[i]))
            return;
    stream->followed[stream->followed_count++] = mark;
    dv_append_edge(run, mark, task);
}

/*
 * Puts the task behind what the last launch followed, and not behind that launch. These marks need not be passed on:
 * in T, early E, early F, it is T that brings them to F.
 */
static void skip_last_launch(struct run *run, struct stream *stream, struct node task)
{
    for (size_t i = 0; i < stream->followed_count; i++)
        if (dv_is_pending(run, stream->followed[i]))
            dv_append_edge(run, stream->followed[i], task);
    stream->last_launch = stream->tail = stream->last_record = no_mark;
    stream->waits_in_tail = 0;
}

void dv_stream_launch(struct run *run, struct stream *stream, struct node task, bool is_early)
{
    struct mark overlapped = is_early && !stream->awaits_last_launch ? stream->last_launch : no_mark;
    if (overlapped.is_set)
        skip_last_launch(run, stream, task);

    struct marks *waits = &stream->waits;
    stream->followed_count = 0;
    follow(run, stream, stream->last_launch, task);
    follow(run, stream, stream->tail, task);
    if (waits->count - stream->waits_in_tail > MOST_DIRECT_WAITS)
        follow(run, stream, join_new_waits(run, stream), task);
    else
        for (size_t i = stream->waits_in_tail; i < waits->count; i++)
            follow(run, stream, waits->items[i], task);

    if (waits->capacity > WAITS_WORTH_KEEPING) {
        free(waits->items);
        *waits = (struct marks){0};
    }
    waits->count = stream->waits_in_tail = 0;
    stream->awaits_last_launch = stream->known_host_mark_is_tail = false;
    stream->last_launch = stream->tail = (struct mark){task, true, KIND_STREAM};
    add_wait(run, stream, overlapped);
}
