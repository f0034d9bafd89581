/* Good manners inside someone else's program. */
#ifndef DEPVERIFY_OPS_GUEST_H
#define DEPVERIFY_OPS_GUEST_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>

struct host_state {
    int error, cancel;
};

static inline struct host_state put_host_state_aside(void)
{
    struct host_state state = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state.cancel);
    return state;
}

static inline void restore_host_state(const struct host_state *state)
{
    pthread_setcancelstate(state->cancel, NULL);
    errno = state->error;
}

/* Until the end of the block, the thread cannot be cancelled with a lock held; then it gets its errno back. */
#define AS_GUEST() \
    __attribute__((cleanup(restore_host_state), unused)) struct host_state host_state = put_host_state_aside()

/* For the child of a fork: frees the lock, and says whether what it guards may be half changed. Taking the lock
 * before the fork instead would make the host wait for a dump, and would have to agree with the recorder's order. */
static inline bool reset_lock_in_child(pthread_mutex_t *lock)
{
    if (pthread_mutex_trylock(lock) == 0) {
        pthread_mutex_unlock(lock);
        return false;
    }
    pthread_mutex_init(lock, NULL);
    return true;
}

#endif
