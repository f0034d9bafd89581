#include "device/runs.h"

int flag_user(const struct program *program, int flag, enum verb verb, int turn)
{
    FOR_EACH_TASK (task, program)
        FOR_EACH_CALL (call, program, task)
            if (call->verb == verb && object_in_job(&program->tasks[task], call) == flag && turn-- == 0)
                return task;
    return NOBODY;
}

static int signal_value(const struct program *program, task_set finished, enum verb verb, int signal)
{
    int value = 0;
    FOR_EACH_TASK (task, program)
        FOR_EACH_CALL (call, program, task)
            if (finished & ONLY(task) && call->verb == verb && object_in_job(&program->tasks[task], call) == signal)
                value = verb == ADD ? value + call->value : call->value > value ? call->value : value;
    return value;
}

static bool is_flag_set(const struct program *program, task_set finished, int task, int flag)
{
    int turn = 0;
    while (flag_user(program, flag, TAKE, turn) != task)
        turn++;
    int setter = flag_user(program, flag, SET, turn);
    return setter != NOBODY && finished & ONLY(setter);
}

static bool can_start(const struct runs *runs, task_set finished, int task)
{
    const struct program *program = runs->program;
    bool can = !(runs->needs[task] & ~finished);
    FOR_EACH_CALL (call, program, task) {
        int object = object_in_job(&program->tasks[task], call);
        if (can && call->verb == WAIT)
            can = signal_value(program, finished, call->begin ? RAISE : ADD, object) >= call->value;
        if (can && call->verb == TAKE)
            can = is_flag_set(program, finished, task, object);
    }
    return can;
}

static bool can_finish(const struct program *program, task_set started, int task)
{
    FOR_EACH_CALL (call, program, task) {
        int absent = call->verb == MEET ? call->value : 0;
        for (int other = 0; absent > 0 && other < program->task_count; other++)
            FOR_EACH_CALL (theirs, program, other)
                absent -= started & ONLY(other) && theirs->verb == MEET && theirs->object == call->object;
        if (absent > 0)
            return false;
    }
    return true;
}

/* Returns the tasks that start if `held` never finish. Nothing that a task does can stop another. */
static task_set run_without(const struct runs *runs, task_set held, task_set *finished)
{
    task_set started = *finished = 0;
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        FOR_EACH_TASK (task, runs->program) {
            bool starts = !(started & ONLY(task)) && can_start(runs, *finished, task);
            started |= starts ? ONLY(task) : 0;
            bool ends = started & ~held & ~*finished & ONLY(task) && can_finish(runs->program, started, task);
            *finished |= ends ? ONLY(task) : 0;
            goes_on |= starts || ends;
        }
    }
    return started;
}

void solve(struct runs *runs)
{
    task_set finished, all = (task_set)((UINT64_C(1) << runs->program->task_count) - 1);
    FOR_EACH_TASK (task, runs->program)
        runs->before[task] = all & ~run_without(runs, ONLY(task), &finished);
    run_without(runs, 0, &finished);
    runs->unfinished = all & ~finished;
}

struct queue {
    task_set last, rest; /* what was launched last, and all else that later work follows */
};

struct runs runs_of(const struct program *program)
{
    struct runs runs = {program};
    struct queue queues[MOST_RANKS][STREAMS] = {{{0}}};
    task_set hosts[MOST_RANKS] = {0}, events[MOST_TASKS] = {0};
    FOR_EACH_TASK (number, program) {
        const struct task *task = &program->tasks[number];
        struct queue *queue = &queues[task->rank][task->stream];
        task_set *host = &hosts[task->rank], *needs = &runs.needs[number];
        task_set awaited = task->event_of == NOBODY ? 0 : events[task->event_of];
        if (task->place == ON_HOST) {
            *needs = *host | awaited;
            *host = *needs | ONLY(number);
        } else if (task->place != BY_ITSELF) {
            queue->rest |= *host | awaited;
            *needs = queue->rest | (task->place == EARLY ? 0 : queue->last);
            *queue = (struct queue){ONLY(number), queue->rest | queue->last};
            events[number] = queue->last | queue->rest;
        }
        for (int other = 0; other < number; other++)
            if (other == task->edge_from ||
                (program->tasks[other].rank == task->rank && program->tasks[other].batch < task->batch))
                *needs |= ONLY(other);
    }
    solve(&runs);
    return runs;
}
