/* The order within one stream, turned into edges. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_STREAM_H
#define DEPVERIFY_RECORD_STREAM_H

#include "record/joins.h"

/* Writes nothing yet: waits that come together are joined together. */
void dv_stream_wait(struct run *run, struct stream *stream, struct mark mark);

/* Whatever a thread gives a stream comes after what that thread has waited for. */
void dv_stream_follow_host(struct run *run, struct stream *stream, struct mark host);

/* All that the stream has been given. */
struct mark dv_stream_tail(struct run *run, struct stream *stream, enum edge_kind kind);

/* The mark, moved behind the stream. A loop of launches and syncs needs no join point. */
struct mark dv_after_stream(struct run *run, struct mark mark, struct stream *stream);

void dv_stream_launch(struct run *run, struct stream *stream, struct node task, bool is_early);

#endif
