/* A small random program for a device, which is recorded through the public API. */
#ifndef DEPVERIFY_TESTS_DEVICE_PROGRAM_H
#define DEPVERIFY_TESTS_DEVICE_PROGRAM_H

#include <depverify/depverify.h>

enum { MOST_TASKS = 32, MOST_RANKS = 3, STREAMS = 4, MOST_CALLS = 8, OBJECTS = 3, BLOCKS = 2, NOBODY = -1 };

typedef uint32_t task_set;
#define ONLY(task) ((task) == NOBODY ? 0 : (task_set)1 << (task))

enum place { ON_STREAM, EARLY, ON_HOST, BY_ITSELF };

enum verb { ACCESS, BLOCK_ACCESS, ALLOCATE, FREE, USE, ADD, RAISE, WAIT, SET, TAKE, MEET, HOLD };

struct call {
    enum verb verb;
    /* An access is to the shared range if `object` is 1. A block is a rank's own. Of the counters, timelines, flags and
     * locks, each with ids of their own, all but the first are shared. */
    int object;
    int value;      /* for ALLOCATE whether it is guarded, for MEET the parties, and for USE the allocating task */
    int begin, end; /* of an access */
    depv_access access;
};

struct task {
    int rank, batch, id, stream;
    enum place place;
    int event_of, edge_from; /* an earlier task of its rank that it waits for in this way, or NOBODY */
    struct call calls[MOST_CALLS];
    int call_count;
};

/* The tasks are in the order in which each rank reports them. */
struct program {
    int rank_count, task_count;
    struct task tasks[MOST_TASKS];
    bool pairs_conflict; /* each two tasks also write a byte that no other touches */
};

#define FOR_EACH_TASK(task, program) for (int(task) = 0; (task) < (program)->task_count; (task)++)
#define FOR_EACH_CALL(item, program, task)                         \
    for (const struct call *(item) = (program)->tasks[task].calls; \
         (item) < (program)->tasks[task].calls + (program)->tasks[task].call_count; (item)++)

struct program random_program(uint64_t seed, bool with_memory);
/* Each rank is a process of its own. */
void record_program(const struct program *program, const char *folder);

/* Tells objects of one verb apart across the ranks. */
static inline int object_in_job(const struct task *task, const struct call *call)
{
    return call->object ? MOST_RANKS + call->object : task->rank;
}

#endif
