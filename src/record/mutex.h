/*
 * The writer's mutex. It is held for a few nanoseconds, for which pthread_mutex_t is a third of the cost of a row: its
 * unlock is a second atomic operation, and under contention a system call. Here a waiter polls, ever more rarely, so
 * the holder has nobody to wake and writes a burst of rows while the data is in its cache.
 *
 * A signal handler can take the holder away for good, say into an exit handler that joins a waiter. So a waiter gives
 * up on a holder that sleeps anywhere but in the recorder's own slow work.
 */
#ifndef DEPVERIFY_RECORD_MUTEX_H
#define DEPVERIFY_RECORD_MUTEX_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

/* All zeros is unlocked. */
struct mutex {
    _Atomic pid_t holder;
};

static inline bool dv_mutex_try_lock(struct mutex *mutex, pid_t thread_id)
{
    pid_t nobody = 0;
    return atomic_compare_exchange_strong_explicit(&mutex->holder, &nobody, thread_id, memory_order_acquire,
                                                   memory_order_relaxed);
}

bool dv_mutex_lock_contended(struct mutex *mutex, pid_t thread_id);

/* False if the holder has been given up on. */
static inline bool dv_mutex_lock(struct mutex *mutex, pid_t thread_id)
{
    return __builtin_expect(dv_mutex_try_lock(mutex, thread_id), 1) || dv_mutex_lock_contended(mutex, thread_id);
}

static inline void dv_mutex_unlock(struct mutex *mutex)
{
    atomic_store_explicit(&mutex->holder, 0, memory_order_release);
}

/* The holder puts these around whatever may wait for a disk. They nest, and no signal handler runs between them. */
void dv_begin_slow_work(void);
void dv_end_slow_work(void);

#endif
