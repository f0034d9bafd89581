#include "base/parallel.h"

#include "base/containers.h"

#include <sched.h>
#include <stdatomic.h>

enum { STACK_BYTES = 1 << 20 };

struct loop {
    struct scope *scope;
    void (*work)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct loop *loop;
    pthread_t thread;
    size_t index;
    const char *failure;
    unsigned number;
};

unsigned job_count(unsigned wanted)
{
    cpu_set_t cores;
    if (!wanted)
        wanted = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
    return LESSER(wanted, MAX_JOBS);
}

static void take_indices(void *context)
{
    struct worker *worker = context;
    struct loop *loop = worker->loop;
    while ((worker->index = atomic_fetch_add(&loop->next, 1)) < loop->count)
        loop->work(loop->context, worker->index, worker->number);
}

static void *run_worker(void *context)
{
    struct worker *worker = context;
    worker->failure = scope_try(worker->loop->scope, take_indices, worker);
    atomic_store(&worker->loop->next, worker->loop->count);
    return NULL;
}

/* Fewer threads than wanted only make the loop slower. */
static unsigned start_workers(struct worker *workers, size_t wanted)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    unsigned started = 1;
    for (; started < wanted; started++) {
        workers[started] = (struct worker){.loop = workers[0].loop, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, run_worker, &workers[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

void parallel_for(unsigned jobs, size_t count, void (*work)(void *context, size_t index, unsigned worker),
                  void *context)
{
    struct loop loop = {current_scope(), work, context, count, 0};
    struct worker workers[MAX_JOBS];
    workers[0] = (struct worker){.loop = &loop};
    unsigned started = start_workers(workers, LESSER(jobs, count));
    run_worker(&workers[0]);

    const struct worker *failed = NULL;
    for (unsigned i = 0; i < started; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        if (workers[i].failure && (!failed || workers[i].index < failed->index))
            failed = &workers[i];
    }
    if (failed)
        fail("%s", failed->failure);
}

void run_locked(pthread_mutex_t *lock, void (*work)(void *context), void *context)
{
    pthread_mutex_lock(lock);
    const char *failure = scope_try(current_scope(), work, context);
    pthread_mutex_unlock(lock);
    if (failure)
        fail("%s", failure);
}
