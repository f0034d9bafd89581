/*
 * OpenCL's order, as edges. Every command is a task. The host is one chain of tasks for all threads, since a layer sees
 * no mutex or join. All of it needs the lock, unless it says otherwise.
 */
#ifndef DEPVERIFY_OPENCL_ORDER_H
#define DEPVERIFY_OPENCL_ORDER_H

#include "opencl/objects.h"

/* A task that stands for all that comes before it. */
struct mark {
    depv_task task;
    bool is_set;
    uint64_t host_step; /* the step of the host's chain that it is known to follow */
};

enum { LOOSE_ENDS = 16 };

struct queue {
    struct object object;
    char name[NAME_SIZE];
    bool is_out_of_order;
    struct mark gate; /* what the next command follows: the last command or, out of order, the last barrier */
    struct mark loose_ends[LOOSE_ENDS]; /* out of order: all commands so far come before one of these */
    size_t loose_end_count;
    struct mark awaited; /* by the last clFinish */
};

struct event {
    struct object object; /* its parent is its queue */
    struct mark mark;
    bool is_awaited;
    uint64_t signal; /* of a user event that is not set yet, and else 0 */
    int32_t site;    /* of a user event */
};

extern const depv_doubt callback_doubt;

/* In a forked child, whose trace has none of its parent's tasks. */
void forget_order(void);

/* Starts the record of a new queue, and returns the handle, which may be NULL. It takes the lock. */
cl_command_queue track_queue(cl_command_queue handle);
/* A mark that follows all of the queue's commands so far. */
struct mark queue_end(struct queue *queue);

/* All that the calling thread is sure to have waited for. */
struct mark host_mark(void);
/* Work of the host, such as a clSVMFree. */
depv_task host_task(int32_t site);
/* Puts all that the host does from now on behind the mark or, with a doubt, perhaps so. */
void host_waits_for(struct mark mark, const depv_doubt *doubt);
void host_waits_for_event(struct event *event, const depv_doubt *doubt);
/* `end` is what queue_end() gave before the wait began. */
void host_waits_for_queue(struct queue *queue, struct mark end);

/*
 * These go around the program's callback for the end of a command, and take the lock. What the callback itself does
 * follows the command and `registration`, the host_mark() when it was set; what any thread does later may follow the
 * command. The second takes what the first returned.
 */
struct mark enter_callback(struct mark command, struct mark registration);
void leave_callback(struct mark outer);

/* `task` is the host's work of setting it. */
void set_user_event(struct event *event, depv_task task);
/* Whether a command waits for a user event that is not set. */
bool has_blocked_command(void);

struct command {
    depv_task task;
    struct mark end;     /* what its event stands for */
    struct mark gate;    /* of its queue, before it */
    struct queue *queue; /* NULL if the layer does not know it */
    cl_int status;
    bool is_barrier, has_unknown_event;
};

enum { AFTER_ALL_COMMANDS = 1, BEFORE_LATER_COMMANDS = 2 };

/*
 * A command is recorded in three steps, which take and release the lock themselves:
 *
 *     struct command command = begin_command(...);       its order, which is fixed before a blocking call returns
 *     if (is_accepted(&command, real.clEnqueue...(...)))
 *         ...                                            its accesses, under the lock
 *     return end_command(&command, is_blocking, event);
 */
struct command begin_command(const char *name, cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);
struct command begin_marker(const char *name, cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                            unsigned flags);
bool is_accepted(struct command *command, cl_int status);
cl_int end_command(struct command *command, bool is_blocking, const cl_event *event);

/* The command ends only after `other` has, though it may start before. */
void end_after(struct command *command, depv_task other);

#endif
