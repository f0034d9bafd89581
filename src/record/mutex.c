#include "record/mutex.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* System calls are made directly here, since libc's wrappers are cancellation points. */

enum {
    GIVEN_UP = -1,
    FIRST_PAUSES = 64,
    MOST_PAUSES = 512,
    NAP_NANOSECONDS = 50000,
    NAPS_PER_LOOK = 500,
    /* About a second for a holder that sleeps, and a minute for one that spins or lacks a processor. */
    PATIENCE = 1000,
    PATIENCE_FOR_SLEEP = 50,
};

static atomic_int slow_work_depth;
static sigset_t mask_before_slow_work;

void dv_begin_slow_work(void)
{
    if (!slow_work_depth) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &mask_before_slow_work);
    }
    slow_work_depth++;
}

void dv_end_slow_work(void)
{
    if (--slow_work_depth == 0)
        pthread_sigmask(SIG_SETMASK, &mask_before_slow_work, NULL);
}

static void pause_processor(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    atomic_signal_fence(memory_order_seq_cst);
#endif
}

/* Running, ready to run, waiting for a page or stopped by a debugger. */
static bool is_on_its_way(pid_t thread_id)
{
    char path[64], status[64] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", (int)thread_id);
    long descriptor = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    syscall(SYS_read, descriptor, status, sizeof status - 1);
    syscall(SYS_close, descriptor);
    const char *name_end = strrchr(status, ')');
    return name_end && name_end[1] && name_end[2] && strchr("RDt", name_end[2]);
}

struct watch {
    pid_t holder;
    int patience;
};

static void look_at_holder(struct mutex *mutex, struct watch *watch)
{
    pid_t holder = mutex->holder;
    if (holder != watch->holder || holder <= 0 || slow_work_depth) {
        *watch = (struct watch){holder, PATIENCE};
        return;
    }
    watch->patience -= is_on_its_way(holder) ? 1 : PATIENCE_FOR_SLEEP;
    if (watch->patience <= 0)
        atomic_compare_exchange_strong(&mutex->holder, &holder, GIVEN_UP);
}

bool dv_mutex_lock_contended(struct mutex *mutex, pid_t thread_id)
{
    struct watch watch = {0};
    unsigned pauses = FIRST_PAUSES, naps = 0;
    do {
        if (atomic_load_explicit(&mutex->holder, memory_order_relaxed) == GIVEN_UP)
            return false;
        if (pauses <= MOST_PAUSES) {
            for (unsigned i = 0; i < pauses; i++)
                pause_processor();
            pauses *= 2;
        } else {
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
            if (++naps % NAPS_PER_LOOK == 0)
                look_at_holder(mutex, &watch);
        }
    } while (!dv_mutex_try_lock(mutex, thread_id));
    return true;
}
