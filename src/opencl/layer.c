#include "opencl/layer.h"

#include <pthread.h>

cl_icd_dispatch real;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned process = 1;

void lock_layer(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock_layer(void)
{
    pthread_mutex_unlock(&mutex);
}

void lose_track(void)
{
    REPORT_GAP(DEPV_GAP_ORDER, "the OpenCL layer ran out of memory");
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        lose_track();
    return memory;
}

bool is_first_in_process(unsigned *last_process)
{
    return __atomic_exchange_n(last_process, process, __ATOMIC_RELAXED) != process;
}

void count_fork(void)
{
    process++;
}
