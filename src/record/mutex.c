#include "record/mutex.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PAUSES = 64, MOST_PAUSES = 512, NAP_NANOSECONDS = 50000 };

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

void dv_mutex_lock_contended(struct mutex *mutex)
{
    unsigned pauses = FIRST_PAUSES;
    do {
        if (pauses <= MOST_PAUSES) {
            for (unsigned i = 0; i < pauses; i++)
                pause_processor();
            pauses *= 2;
        } else {
            /* The holder is in the kernel or has no processor. libc's nanosleep would be a cancellation point. */
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
        }
    } while (!dv_mutex_try_lock(mutex));
}
