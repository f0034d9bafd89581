#ifndef DEPVERIFY_BASE_PARALLEL_H
#define DEPVERIFY_BASE_PARALLEL_H

#include <pthread.h>
#include <stddef.h>

enum { MAX_JOBS = 64 };

/* `wanted`, or for 0 the number of cores that this process may use; at most MAX_JOBS. */
unsigned job_count(unsigned wanted);

/* Calls `work` for each index below `count`, on up to `jobs` threads numbered by `worker`, in the current scope.
 * If any calls fail(), so does this, with the message of the lowest index. */
void parallel_for(unsigned jobs, size_t count, void (*work)(void *context, size_t index, unsigned worker),
                  void *context);

/* Releases the lock even if `work` fails. */
void run_locked(pthread_mutex_t *lock, void (*work)(void *context), void *context);

#endif
