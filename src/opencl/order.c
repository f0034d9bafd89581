#include "opencl/order.h"

#include "opencl/sites.h"

#include <stdio.h>

/* Tasks that only join others have no call behind them. */
enum { NO_SITE = 0 };

const depv_doubt callback_doubt = {
    "only a callback orders them, and not even --opencl=exact can see whom a callback wakes",
    "wait for the event as well, with a wait list or clWaitForEvents"};

static struct mark host;
static uint64_t host_step = 1;
static size_t blocking_user_events;
/* The command whose callback this thread is in. */
static _Thread_local struct mark callback_cause;

static bool is_same(struct mark a, struct mark b)
{
    return a.is_set == b.is_set && a.task.func_idx == b.task.func_idx && a.task.op_idx == b.task.op_idx;
}

static void follow(struct mark before, depv_task task)
{
    if (before.is_set)
        depv_record_edge(before.task, task, DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
}

static struct mark new_mark(int32_t site, uint64_t step)
{
    return (struct mark){depv_next_task(site), true, step};
}

static struct mark join_of(struct mark a, struct mark b)
{
    struct mark join = new_mark(NO_SITE, 0);
    follow(a, join.task);
    follow(b, join.task);
    return join;
}

static void advance_host(struct mark mark)
{
    host = mark;
    host_step++;
}

void forget_order(void)
{
    advance_host((struct mark){0});
    callback_cause = host;
    for (struct queue *queue = first_object(OBJECT_QUEUE); queue; queue = queue->object.hh.next) {
        queue->gate = queue->awaited = host;
        queue->loose_end_count = 0;
    }
    for (struct event *event = first_object(OBJECT_EVENT); event; event = event->object.hh.next)
        event->mark = host;
}

cl_command_queue track_queue(cl_command_queue handle)
{
    static unsigned queue_count;
    cl_command_queue_properties properties = 0;
    if (handle)
        real.clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    lock_layer();
    struct queue *queue = add_object(OBJECT_QUEUE, handle, sizeof *queue);
    if (queue) {
        queue->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        snprintf(queue->name, sizeof queue->name, "%squeue %u", queue->is_out_of_order ? "out-of-order " : "",
                 ++queue_count);
    }
    unlock_layer();
    return handle;
}

struct mark queue_end(struct queue *queue)
{
    if (queue->loose_end_count > 1) {
        struct mark join = new_mark(NO_SITE, queue->loose_ends[queue->loose_end_count - 1].host_step);
        for (size_t i = 0; i < queue->loose_end_count; i++)
            follow(queue->loose_ends[i], join.task);
        queue->loose_ends[0] = join;
        queue->loose_end_count = 1;
    }
    return queue->loose_end_count ? queue->loose_ends[0] : queue->gate;
}

static void add_loose_end(struct queue *queue, struct mark mark)
{
    if (queue->loose_end_count == LOOSE_ENDS)
        queue_end(queue);
    queue->loose_ends[queue->loose_end_count++] = mark;
}

struct mark host_mark(void)
{
    return callback_cause.is_set ? callback_cause : host;
}

/* The driver calls back when it likes, so it may be chance what the host has waited for by then. */
static void follow_host(depv_task task)
{
    follow(host_mark(), task);
    if (callback_cause.is_set)
        depv_record_uncertain_edge(host.task, task, &callback_doubt);
}

depv_task host_task(int32_t site)
{
    struct mark mark = new_mark(site, 0);
    follow_host(mark.task);
    depv_label_task(mark.task, OPENCL_HOST, NULL, 0);
    /* A callback's work is certain to follow its command, which must not make it certain for other threads. */
    if (callback_cause.is_set)
        host_waits_for(callback_cause = mark, &callback_doubt);
    else
        advance_host(mark);
    return mark.task;
}

void host_waits_for(struct mark mark, const depv_doubt *doubt)
{
    if (!mark.is_set || is_same(mark, host))
        return;
    if (!doubt && callback_cause.is_set)
        callback_cause = join_of(callback_cause, mark);
    if (doubt) {
        struct mark join = join_of(host, (struct mark){0});
        depv_record_uncertain_edge(mark.task, join.task, doubt);
        advance_host(join);
    } else {
        advance_host(mark.host_step == host_step ? mark : join_of(host, mark));
    }
}

void host_waits_for_event(struct event *event, const depv_doubt *doubt)
{
    if (!event->is_awaited)
        host_waits_for(event->mark, doubt);
    event->is_awaited |= !doubt;
}

void host_waits_for_queue(struct queue *queue, struct mark end)
{
    if (!is_same(queue->awaited, end))
        host_waits_for(end, NULL);
    queue->awaited = end;
}

struct mark enter_callback(struct mark command, struct mark registration)
{
    struct mark outer = callback_cause;
    callback_cause = command;
    lock_layer();
    host_waits_for(command, &callback_doubt);
    if (command.is_set && registration.is_set)
        callback_cause = join_of(command, registration);
    unlock_layer();
    return outer;
}

void leave_callback(struct mark outer)
{
    callback_cause = outer;
}

/* A user event gets its task when a command first waits for it, so that one that nobody needs is no deadlock. */
static struct mark mark_to_wait_for(struct event *event)
{
    if (event->signal && !event->mark.is_set) {
        event->mark = new_mark(event->site, 0);
        depv_signal_wait(event->mark.task, event->signal, 1);
        blocking_user_events++;
    }
    return event->mark;
}

void set_user_event(struct event *event, depv_task task)
{
    if (event->mark.is_set)
        blocking_user_events--;
    else
        event->mark = (struct mark){task, true};
    depv_signal_raise(task, event->signal, 1);
    event->signal = 0;
}

bool has_blocked_command(void)
{
    return blocking_user_events;
}

struct command begin_marker(const char *name, cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                            unsigned flags)
{
    int32_t site = call_site(name);
    lock_layer();
    struct command command = {.end = new_mark(site, callback_cause.is_set ? 0 : host_step),
                              .queue = hold_object(find_object(OBJECT_QUEUE, queue)),
                              .is_barrier = flags & BEFORE_LATER_COMMANDS};
    command.task = command.end.task;
    if (command.queue) {
        command.gate = command.queue->gate;
        struct mark before = flags & AFTER_ALL_COMMANDS ? queue_end(command.queue) : command.gate;
        follow(before, command.task);
        if (callback_cause.is_set || (before.host_step != host_step && !is_same(before, host)))
            follow_host(command.task);
        if (!command.queue->is_out_of_order)
            command.queue->gate = command.end;
    }
    for (cl_uint i = 0; wait_list && i < wait_count; i++) {
        struct event *event = find_object(OBJECT_EVENT, wait_list[i]);
        if (event)
            follow(mark_to_wait_for(event), command.task);
        else
            command.has_unknown_event = true;
    }
    unlock_layer();
    return command;
}

struct command begin_command(const char *name, cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    return begin_marker(name, queue, wait_count, wait_list, 0);
}

bool is_accepted(struct command *command, cl_int status)
{
    lock_layer();
    command->status = status;
    if (status != CL_SUCCESS)
        return false;
    if (!command->queue || command->has_unknown_event)
        REPORT_GAP(DEPV_GAP_ORDER, "a command has a queue or an event that no call of OpenCL 3.0 made");
    else
        depv_label_task(command->task, command->queue->name, NULL, 0);
    return true;
}

static void replace_gate(struct command *command, struct mark gate)
{
    if (command->queue && is_same(command->queue->gate, command->end))
        command->queue->gate = gate;
}

void end_after(struct command *command, depv_task other)
{
    struct mark end = new_mark(command->task.func_key, command->end.host_step);
    follow(command->end, end.task);
    follow((struct mark){other, true}, end.task);
    /* Another thread may have enqueued behind it meanwhile. */
    if (command->queue && !command->queue->is_out_of_order && !is_same(command->queue->gate, command->end))
        follow(end, command->queue->gate.task);
    replace_gate(command, end);
    command->end = end;
}

static void complete(struct command *command, bool is_blocking, const cl_event *handle)
{
    struct queue *queue = command->queue;
    if (queue && queue->is_out_of_order) {
        add_loose_end(queue, command->end);
        if (command->is_barrier)
            queue->gate = command->end;
    }
    struct event *event = handle ? add_object(OBJECT_EVENT, *handle, sizeof *event) : NULL;
    if (event) {
        event->object.parent = hold_object(queue);
        event->mark = command->end;
    }
    if (is_blocking)
        host_waits_for(command->end, NULL);
}

cl_int end_command(struct command *command, bool is_blocking, const cl_event *event)
{
    if (command->status == CL_SUCCESS)
        complete(command, is_blocking, event);
    else
        replace_gate(command, command->gate);
    drop_object(command->queue);
    unlock_layer();
    return command->status;
}
