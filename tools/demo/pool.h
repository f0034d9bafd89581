/* Threads that run each job once the jobs before it have finished. It knows nothing of data, or of depverify. */
#ifndef DEPVERIFY_DEMO_POOL_H
#define DEPVERIFY_DEMO_POOL_H

#include <stdbool.h>

/* All zeros but for `run`. It must live until pool_wait() returns. */
struct job {
    void (*run)(struct job *job);
    unsigned unfinished_before;
    bool is_submitted;
    bool is_finished;
    struct successor *successors;
    struct job *prev, *next; /* in the queue of ready jobs */
};

struct pool *pool_start(unsigned threads);

/* Comes before the consumer is submitted. The producer may be running, or finished. */
void pool_order(struct pool *pool, struct job *producer, struct job *consumer);

void pool_submit(struct pool *pool, struct job *job);
void pool_wait(struct pool *pool);
void pool_stop(struct pool *pool);

#endif
