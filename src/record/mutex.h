/*
 * The writer's mutex. It is held for a few nanoseconds, for which pthread_mutex_t is a third of the cost of a row: its
 * unlock is a second atomic operation, and under contention a system call. Here a waiter polls, ever more rarely, so
 * the holder has nobody to wake and writes a burst of rows while the data is in its cache.
 */
#ifndef DEPVERIFY_RECORD_MUTEX_H
#define DEPVERIFY_RECORD_MUTEX_H

#include <stdatomic.h>
#include <stdbool.h>

/* All zeros is unlocked. */
struct mutex {
    atomic_bool is_locked;
};

static inline bool dv_mutex_try_lock(struct mutex *mutex)
{
    return !atomic_exchange_explicit(&mutex->is_locked, true, memory_order_acquire);
}

void dv_mutex_lock_contended(struct mutex *mutex);

static inline void dv_mutex_lock(struct mutex *mutex)
{
    if (__builtin_expect(!dv_mutex_try_lock(mutex), 0))
        dv_mutex_lock_contended(mutex);
}

static inline void dv_mutex_unlock(struct mutex *mutex)
{
    atomic_store_explicit(&mutex->is_locked, false, memory_order_release);
}

#endif
