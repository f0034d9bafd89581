#include "record/writer.h"

#include "record/fresh_dir.h"
#include "record/links.h"
#include "record/mutex.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum mode { MODE_OFF, MODE_ON, MODE_UNDECIDED };

int depv_maybe_on = MODE_UNDECIDED;

static struct mutex mutex;
static struct run *current; /* NULL while off, and until a fresh directory has been chosen */
static bool has_exited;

/* Calls that were lost where no run could be told: for lack of memory, or in a signal handler. */
static atomic_uint_fast64_t untold_drops;
static atomic_int untold_error;

static THREAD_LOCAL struct {
    volatile bool is_inside; /* so that a signal handler does not wait for a lock that its own thread holds */
    bool locked_for_fork;
    pid_t id;
    int host_errno;
    volatile int *errno_address; /* asking libc for it is a call */
} thread;

static enum mode mode(void)
{
    return __atomic_load_n(&depv_maybe_on, __ATOMIC_RELAXED);
}

static void set_mode(enum mode new_mode)
{
    __atomic_store_n(&depv_maybe_on, new_mode, __ATOMIC_RELAXED);
}

static bool is_asked_for(void)
{
    const char *value = secure_getenv("DEPVERIFY");
    return value && strcmp(value, "1") == 0;
}

__attribute__((cold, noinline)) static void read_environment(void)
{
    bool is_on = is_asked_for();
    dv_fresh_dir_read_environment(is_on);
    dv_links_read_environment();
    set_mode(is_on ? MODE_ON : MODE_OFF);
}

__attribute__((cold, noinline)) static void meet_thread(void)
{
    thread.errno_address = &HOST_ERRNO;
    thread.id = (pid_t)syscall(SYS_gettid);
}

static inline void step_out(void)
{
    *thread.errno_address = thread.host_errno;
    thread.is_inside = false;
}

/* False if a signal handler has interrupted a call: in this thread, or in another that it keeps from returning. */
static inline bool enter(void)
{
    if (thread.is_inside)
        return false;
    thread.is_inside = true;
    if (__builtin_expect(!thread.errno_address, 0))
        meet_thread();
    thread.host_errno = *thread.errno_address;
    if (dv_mutex_lock(&mutex, thread.id))
        return true;
    step_out();
    return false;
}

static inline bool enter_decided(void)
{
    if (!enter())
        return false;
    if (mode() == MODE_UNDECIDED)
        read_environment();
    return true;
}

static void leave(void)
{
    dv_mutex_unlock(&mutex);
    step_out();
}

static void drop_untold(int error)
{
    untold_error = error;
    untold_drops++;
}

__attribute__((cold, noinline)) static int choose_fresh_run(void)
{
    char *path = dv_fresh_dir();
    int error = path ? dv_run_find(path, NULL, &current) : errno;
    free(path);
    return error;
}

/* Returns the first error of the current trace. */
static int seal(void)
{
    uint64_t untold = atomic_exchange(&untold_drops, 0);
    if (untold && !current && (mode() != MODE_ON || choose_fresh_run() != 0)) {
        dv_complain("depverify: dropped every row, since no run directory could be set up");
        dv_links_report_loss();
        return untold_error;
    }
    if (!current)
        return 0;
    if (untold) {
        const char *cause = untold_error == EDEADLK ? "a signal handler had interrupted another call" : NULL;
        dv_run_drop(current, untold, (struct loss){untold_error, "a call", cause});
    }
    if (current->needs_seal && dv_run_is_behind(current))
        dv_carry_over(current);
    dv_run_seal(current);
    return current->first_error;
}

static void let_go_of_current(void)
{
    if (current)
        dv_run_release(current);
    current = NULL;
}

struct run *dv_lock(void)
{
    if (mode() == MODE_OFF)
        return NULL;
    if (!enter_decided()) {
        drop_untold(EDEADLK);
        return NULL;
    }
    int error = current || mode() == MODE_OFF ? 0 : choose_fresh_run();
    if (current)
        return current;
    if (error)
        drop_untold(error);
    leave();
    return NULL;
}

void dv_unlock(void)
{
    /* Nothing will close the trace after the exit handler, so each later call does. */
    if (has_exited)
        seal();
    leave();
}

void dv_write(struct row *row)
{
    dv_row_finish(row);
    struct run *run = dv_lock_for(row);
    if (run) {
        dv_append_finished(run, row);
        dv_unlock();
    }
}

void dv_drop_invalid(const char *call, const char *fault)
{
    struct run *run = dv_lock();
    if (run) {
        dv_run_drop(run, 1, (struct loss){EINVAL, call, fault});
        dv_unlock();
    }
}

bool depv_enabled(void)
{
    if (mode() == MODE_UNDECIDED && enter_decided())
        leave();
    return mode() == MODE_ON;
}

int depv_open(const char *run_dir)
{
    if (!run_dir || !run_dir[0])
        return EINVAL;
    if (!enter_decided())
        return EDEADLK;
    struct run *run = NULL;
    int error = dv_run_find(run_dir, current, &run);
    if (error) {
        char text[128];
        dv_complain("depverify: cannot record into %s: %s", run_dir,
                    error == EEXIST
                        ? "it already holds the trace of another process; delete that or name a new directory"
                        : strerror_r(error, text, sizeof text));
    }
    if (!error && run != current) {
        seal();
        let_go_of_current();
        current = run;
        dv_run_resume(run);
        set_mode(MODE_ON);
    }
    leave();
    return error;
}

int depv_close(void)
{
    if (!enter_decided())
        return EDEADLK;
    int error = seal();
    let_go_of_current();
    set_mode(MODE_OFF);
    leave();
    return error;
}

int depv_run_dir(char *path, size_t size)
{
    struct run *run = dv_lock();
    if (!run)
        return ENOENT;
    bool fits = path && strlen(run->path) < size;
    if (fits)
        memcpy(path, run->path, strlen(run->path) + 1);
    dv_unlock();
    return fits ? 0 : ERANGE;
}

static void before_fork(void)
{
    thread.locked_for_fork = enter();
    if (!thread.locked_for_fork)
        return;
    dv_begin_slow_work();
    if (mode() == MODE_ON)
        dv_fresh_dir_note_time();
}

static void after_fork_in_parent(void)
{
    if (!thread.locked_for_fork)
        return;
    dv_end_slow_work();
    leave();
}

static void after_fork_in_child(void)
{
    if (!thread.locked_for_fork)
        return;
    if (current)
        dv_fresh_dir_default_beside(current->path);
    let_go_of_current();
    dv_run_disown_all();
    dv_carry_into_child();
    untold_drops = 0;
    meet_thread();
    dv_end_slow_work();
    leave();
}

/*
 * Fork handlers that are registered first lock last, so the host's own may hold locks around calls to the recorder.
 * The environment is settled here only if it asks for a trace, whose place must not depend on a later chdir.
 */
__attribute__((constructor(101))) static void at_load(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (is_asked_for())
        depv_enabled();
}

/* Runs after the host's atexit handlers and static destructors. */
__attribute__((destructor(101))) static void at_exit(void)
{
    if (!enter())
        return;
    has_exited = true;
    dv_unlock();
}
