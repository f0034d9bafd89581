#include "pool.h"

#include "memory.h"

#include <pthread.h>
#include <utlist.h>

struct successor {
    struct job *job;
    struct successor *next;
};

struct pool {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    struct job *ready;
    unsigned unfinished;
    bool is_stopping;
    unsigned thread_count;
    pthread_t threads[];
};

static void queue_if_ready(struct pool *pool, struct job *job)
{
    if (job->is_submitted && !job->unfinished_before)
        DL_APPEND(pool->ready, job);
    pthread_cond_broadcast(&pool->changed);
}

static void finish(struct pool *pool, struct job *job)
{
    while (job->successors) {
        struct successor *successor = job->successors;
        job->successors = successor->next;
        successor->job->unfinished_before--;
        queue_if_ready(pool, successor->job);
        free(successor);
    }
    job->is_finished = true;
    pool->unfinished--;
    pthread_cond_broadcast(&pool->changed);
}

static void *work(void *argument)
{
    struct pool *pool = argument;
    pthread_mutex_lock(&pool->mutex);
    while (!pool->is_stopping) {
        struct job *job = pool->ready;
        if (!job) {
            pthread_cond_wait(&pool->changed, &pool->mutex);
            continue;
        }
        DL_DELETE(pool->ready, job);
        pthread_mutex_unlock(&pool->mutex);
        job->run(job);
        pthread_mutex_lock(&pool->mutex);
        finish(pool, job);
    }
    pthread_mutex_unlock(&pool->mutex);
    return NULL;
}

struct pool *pool_start(unsigned threads)
{
    struct pool *pool = allocate(1, sizeof *pool + threads * sizeof(pthread_t));
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->thread_count = threads;
    for (unsigned i = 0; i < threads; i++)
        if (pthread_create(&pool->threads[i], NULL, work, pool) != 0)
            abort();
    return pool;
}

void pool_order(struct pool *pool, struct job *producer, struct job *consumer)
{
    pthread_mutex_lock(&pool->mutex);
    if (!producer->is_finished) {
        struct successor *successor = allocate(1, sizeof *successor);
        successor->job = consumer;
        LL_PREPEND(producer->successors, successor);
        consumer->unfinished_before++;
    }
    pthread_mutex_unlock(&pool->mutex);
}

void pool_submit(struct pool *pool, struct job *job)
{
    pthread_mutex_lock(&pool->mutex);
    job->is_submitted = true;
    pool->unfinished++;
    queue_if_ready(pool, job);
    pthread_mutex_unlock(&pool->mutex);
}

void pool_wait(struct pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    while (pool->unfinished)
        pthread_cond_wait(&pool->changed, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
}

void pool_stop(struct pool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->mutex);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}
