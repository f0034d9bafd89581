#include "opencl/exact.h"

#include "opencl/memory.h"
#include "opencl/observer.h"
#include "opencl/order.h"

#include <dlfcn.h>
#include <pthread.h>
#include <utlist.h>

struct waiting_kernel {
    depv_task task;
    cl_event event;
    bool has_begun;
    struct waiting_kernel *prev, *next;
};

static bool is_attached;
static _Thread_local uint64_t last_storage;

/* Oclgrind can run one kernel at a time. A callback may enqueue the next. This guards the list too. */
static pthread_mutex_t simulator = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct waiting_kernel *waiting_kernels;
static _Thread_local depv_task running_task;
static _Thread_local bool is_task_known;

static uint64_t place_buffer(uint64_t size, const void *host_pointer)
{
    lock_layer();
    last_storage = host_pointer ? host_address(host_pointer) : make_up_address(size);
    unlock_layer();
    return last_storage;
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_QUEUED;
    real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* The plugin cannot tell which command it runs, but that command's event can. */
static void kernel_begins(void)
{
    pthread_mutex_lock(&simulator);
    struct waiting_kernel *kernel = waiting_kernels;
    while (kernel && (kernel->has_begun || status_of(kernel->event) != CL_RUNNING))
        kernel = kernel->next;
    is_task_known = kernel;
    if (kernel) {
        kernel->has_begun = true;
        running_task = kernel->task;
    } else {
        REPORT_GAP(DEPV_GAP_ACCESSES, "Oclgrind ran a kernel that the layer cannot match with a command");
    }
    pthread_mutex_unlock(&simulator);
}

static void kernel_touched(depv_access access, uint64_t address, uint32_t rank, const uint64_t *shape,
                           const int64_t *strides)
{
    if (is_task_known)
        depv_record_tensor(running_task, access, address, 1, rank, shape, strides);
}

static void kernel_failed(void)
{
    REPORT_GAP(DEPV_GAP_ACCESSES, "Oclgrind could not run a kernel to its end");
}

void attach_to_oclgrind(void)
{
    static const struct observer observer = {place_buffer, kernel_begins, kernel_touched, kernel_failed};
    const char *plugin_path = getenv(PLUGIN_VARIABLE), *library = getenv(OCLGRIND_VARIABLE);
    if (!plugin_path || !library)
        return;
    /* The plugin takes Oclgrind's symbols from the library that is installed, whatever that is called. */
    void *plugin = dlopen(library, RTLD_LAZY | RTLD_GLOBAL) ? dlopen(plugin_path, RTLD_NOW) : NULL;
    const struct observer **slot = plugin ? dlsym(plugin, OBSERVER_SYMBOL) : NULL;
    if (slot)
        *slot = &observer;
    else
        REPORT_GAP(DEPV_GAP_ACCESSES, "the plugin does not load into this Oclgrind");
    is_attached = slot;
}

bool is_simulated(void)
{
    return is_attached;
}

uint64_t new_storage_address(uint64_t size)
{
    uint64_t address = last_storage;
    last_storage = 0;
    return address ? address : make_up_address(size);
}

static bool may_block(void)
{
    lock_layer();
    bool result = has_blocked_command();
    unlock_layer();
    return result;
}

static void retire(struct waiting_kernel *kernel)
{
    if (!kernel->has_begun)
        REPORT_GAP(DEPV_GAP_ACCESSES, "a kernel did not run on Oclgrind");
    DL_DELETE(waiting_kernels, kernel);
    real.clReleaseEvent(kernel->event);
    free(kernel);
}

void simulate_waiting_kernels(void)
{
    static bool is_busy; /* a callback's kernels wait for the loop that is running */
    pthread_mutex_lock(&simulator);
    if (!is_busy) {
        is_busy = true;
        while (waiting_kernels && (status_of(waiting_kernels->event) <= CL_COMPLETE || !may_block())) {
            real.clWaitForEvents(1, &waiting_kernels->event);
            retire(waiting_kernels);
        }
        is_busy = false;
    }
    pthread_mutex_unlock(&simulator);
}

void simulate_kernel(depv_task task, cl_event event)
{
    struct waiting_kernel *kernel = allocate(sizeof *kernel);
    if (!kernel)
        return;
    *kernel = (struct waiting_kernel){task, event};
    pthread_mutex_lock(&simulator);
    DL_APPEND(waiting_kernels, kernel);
    pthread_mutex_unlock(&simulator);
    simulate_waiting_kernels();
}

__attribute__((destructor)) static void report_kernels_that_never_ran(void)
{
    if (pthread_mutex_trylock(&simulator) != 0) {
        kernel_failed();
        return;
    }
    for (const struct waiting_kernel *kernel = waiting_kernels; kernel; kernel = kernel->next)
        if (!kernel->has_begun)
            REPORT_GAP(DEPV_GAP_ACCESSES, "the program ended before Oclgrind could run all of its kernels");
    pthread_mutex_unlock(&simulator);
}
