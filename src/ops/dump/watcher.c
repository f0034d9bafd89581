#include "ops/dump/watcher.h"

#include "ops/describe/guest.h"
#include "ops/describe/notices.h"
#include "ops/dump/output.h"
#include "ops/dump/selection.h"
#include "ops/dump/session.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct watch {
    struct watch *next;
    uint32_t model;
    struct subject subject;
    struct values copy;
    char op_name[];
};

struct change {
    uint64_t bytes, first_address;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch *watches;
static struct execution *running;

static void recover_in_child(void)
{
    if (reset_lock_in_child(&lock))
        watches = NULL;
    running = NULL;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, recover_in_child);
}

/* NULL is any model, or any name. */
static void drop_watches(const depv_model *model, const char *op_name)
{
    for (struct watch **link = &watches, *watch; (watch = *link);) {
        if ((model && watch->model != model->id) || (op_name && strcmp(watch->op_name, op_name) != 0)) {
            link = &watch->next;
            continue;
        }
        *link = watch->next;
        dv_values_free(&watch->copy);
        free(watch);
    }
}

static struct change compare(const struct watch *watch, const struct values *now)
{
    const unsigned char *before = bytes_of_copy(&watch->copy), *after = bytes_of_copy(now);
    struct change change = {0};
    uint64_t size = dv_values_size(now);
    if (memcmp(before, after, size) == 0)
        return change;
    for (uint64_t i = 0; i < size; i++)
        if (before[i] != after[i] && change.bytes++ == 0)
            change.first_address = dv_values_address(&watch->subject.values, i);
    return change;
}

static const struct argument *argument_at(const struct execution *execution, bool written, uint64_t address)
{
    for (size_t i = 0; i < argument_count(execution->op); i++) {
        const struct argument *argument = &execution->arguments[i];
        if ((argument->position.io != IO_INPUT) == written && dv_window_contains(&argument->window, address))
            return argument;
    }
    return NULL;
}

static bool running_op_writes(uint64_t address)
{
    for (const struct execution *other = running; other; other = other->next_running)
        if (argument_at(other, true, address))
            return true;
    return false;
}

static bool running_op_will_recheck(void)
{
    const struct execution *other = running;
    while (other && !other->selected)
        other = other->next_running;
    return other != NULL;
}

static void blame(const struct execution *execution, const struct watch *watch, struct change change, bool has_run)
{
    const char *name = or_empty(execution->op->name);
    char what[NOTICE_BYTES];
    snprintf(what, sizeof what, "output %" PRIu64 " of %s (%" PRIu64 " of %" PRIu64 " bytes, from %#" PRIx64 ")",
             watch->subject.position.index, watch->op_name, change.bytes, dv_values_size(&watch->copy),
             change.first_address);

    const struct argument *writer = argument_at(execution, true, change.first_address);
    if (!has_run)
        dv_alert(execution, ALERT_OVERWRITE,
                 "%s changed before %s began, by the host or an operator that is not in layer", what, name);
    else if (!writer && running)
        dv_alert(execution, ALERT_OVERWRITE, "%s or %s, running beside it, changed %s, where neither describes a write",
                 name, or_empty(running->op->name), what);
    else if (!writer)
        dv_alert(execution, ALERT_OVERWRITE, "%s changed %s, where it describes no write", name, what);
    else if (writer->tensor->atomic ||
             (writer->position.io == IO_OUTPUT && argument_at(execution, false, change.first_address)))
        dv_alert(execution, ALERT_IN_PLACE, "%s updated %s in place", name, what);
    else
        dv_alert(execution, ALERT_OVERWRITE, "%s overwrote %s through its %s %" PRIu64, name, what,
                 dv_io_words[writer->position.io], writer->position.index);
}

static void dump_again(const struct execution *execution, const struct watch *watch, const struct values *now)
{
    struct execution stamped = *execution;
    stamped.time = dv_unique_time();
    char *name;
    if (asprintf(&name, "%s_To_%s", or_empty(execution->op->name), watch->op_name) < 0) {
        dv_subject_failed(execution, watch->subject.position, ENOMEM);
        return;
    }
    dv_dump_subject(&stamped, name, &(struct subject){watch->subject.position, watch->subject.format, *now, false});
    free(name);
}

static void recheck(const struct execution *execution, bool has_run)
{
    for (struct watch *watch = watches; watch; watch = watch->next) {
        if (!execution->selected || !dv_watches_op(&execution->session->config, watch->op_name))
            continue;
        struct values now;
        int error = dv_values_copy(&watch->subject.values, &now);
        if (error) {
            dv_dump_failed(error, "cannot read the watched output of %s", watch->op_name);
            continue;
        }
        if (has_run)
            dump_again(execution, watch, &now);

        /* A change that another running operator explains is left to be found once that one has ended. */
        struct change change = compare(watch, &now);
        if (change.bytes &&
            (argument_at(execution, true, change.first_address) || !running_op_writes(change.first_address))) {
            blame(execution, watch, change, has_run);
            struct values old = watch->copy;
            watch->copy = now;
            now = old;
        }
        dv_values_free(&now);
    }
}

void dv_watcher_before(struct execution *execution)
{
    pthread_mutex_lock(&lock);
    if (execution->op->model && execution->op->name)
        drop_watches(execution->op->model, execution->op->name);
    if (!running_op_will_recheck())
        recheck(execution, false);
    execution->next_running = running;
    running = execution;
    pthread_mutex_unlock(&lock);
}

void dv_watcher_after(struct execution *execution)
{
    pthread_mutex_lock(&lock);
    struct execution **link = &running;
    while (*link && *link != execution)
        link = &(*link)->next_running;
    if (*link)
        *link = execution->next_running;
    recheck(execution, true);
    pthread_mutex_unlock(&lock);
}

static void start_watch(const struct execution *execution, const struct subject *subject)
{
    const depv_op *op = execution->op;
    struct watch *watch = malloc(sizeof *watch + strlen(op->name) + 1);
    struct values copy;
    int error = watch ? dv_values_copy(&subject->values, &copy) : ENOMEM;
    if (error) {
        dv_subject_failed(execution, subject->position, error);
        free(watch);
        return;
    }
    *watch = (struct watch){watches, op->model->id, *subject, copy};
    memcpy(watch->op_name, op->name, strlen(op->name) + 1);
    watches = watch;
    dv_dump_subject(execution, op->name, &(struct subject){subject->position, subject->format, copy, false});
}

void dv_watcher_adopt(const struct execution *execution)
{
    const depv_op *op = execution->op;
    if (!dv_watches_op(&execution->session->config, op->name))
        return;
    if (!op->model) {
        dv_dump_failed(EINVAL, "cannot watch %s outside a model, where its memory may be freed at any time", op->name);
        return;
    }
    pthread_mutex_lock(&lock);
    drop_watches(op->model, op->name);
    for (size_t i = 0; i < execution->subject_count; i++)
        start_watch(execution, &execution->subjects[i]);
    pthread_mutex_unlock(&lock);
}

void dv_watcher_forget(const depv_model *model)
{
    pthread_mutex_lock(&lock);
    drop_watches(model, NULL);
    pthread_mutex_unlock(&lock);
}
