/* What a program can do, straight from the definitions. It shares nothing with the checker. */
#ifndef DEPVERIFY_TESTS_DEVICE_RUNS_H
#define DEPVERIFY_TESTS_DEVICE_RUNS_H

#include "device/program.h"

struct runs {
    const struct program *program;
    task_set needs[MOST_TASKS];  /* the tasks that must finish before each starts, signals apart */
    task_set before[MOST_TASKS]; /* the tasks that each comes before */
    task_set unfinished;         /* in a run that goes as far as it can */
};

struct runs runs_of(const struct program *program);
/* Works `before` and `unfinished` out again, after a change to `needs`. */
void solve(struct runs *runs);

/* The task that makes the flag's call of that verb and number, from 0, or NOBODY. */
int flag_user(const struct program *program, int flag, enum verb verb, int turn);

static inline bool comes_before(const struct runs *runs, int first, int second)
{
    return runs->before[first] & ONLY(second);
}

#endif
