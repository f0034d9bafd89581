/* The one way into the trace: the switch, and the lock that guards all of the recorder's state. */
#ifndef DEPVERIFY_RECORD_WRITER_H
#define DEPVERIFY_RECORD_WRITER_H

#include "depverify/depverify.h"
#include "record/carry.h"
#include "record/run.h"
#include "record/task.h"

#include <errno.h>

/* With the dynamic models, a thread's first use can allocate, and abort if that fails. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The current run, with the lock held and errno put aside until dv_unlock(). NULL, and no lock, if there is none. */
struct run *dv_lock(void);
void dv_unlock(void);

/* As dv_lock(), but frees the row if there is no run to take it. */
static inline struct run *dv_lock_for(struct row *row)
{
    struct run *run = dv_lock();
    if (!run)
        dv_row_free(row);
    return run;
}

/* Appends a row and frees it; the lock is held. */
static inline void dv_append_finished(struct run *run, struct row *row)
{
    dv_catch_up(run);
    dv_run_append_finished(run, row);
}

static inline void dv_append(struct run *run, struct row *row)
{
    dv_row_finish(row);
    dv_append_finished(run, row);
}

/* The same for a caller that does not hold the lock. */
void dv_write(struct row *row);

/* Counts a call as dropped; the lock is not held. */
void dv_drop_invalid(const char *call, const char *fault) __attribute__((cold));

/* Whether a call is to be recorded: verify mode is on and it has no fault. One with a fault is dropped. */
static inline bool dv_accept(const char *fault, const char *call)
{
    if (fault)
        dv_drop_invalid(call, fault);
    return !fault && __atomic_load_n(&depv_maybe_on, __ATOMIC_RELAXED);
}

#define ACCEPT(...) dv_accept(FIRST_FAULT(__VA_ARGS__), __func__)

#endif
