/* A thread of its own draws the line, so that it moves even while a long step has nothing to report. */
#include "progress.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 100000000, SECOND_NANOSECONDS = 1000000000, LONGEST_LINE = 79 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t hidden;
    pthread_t thread;
    bool is_shown;
    struct timespec start, next_tick;
    int drawn_width;
    const char *_Atomic stage;
    atomic_int percent;
} progress = {PTHREAD_MUTEX_INITIALIZER};

void note_progress(const char *stage, double fraction, void *context)
{
    (void)context;
    atomic_store_explicit(&progress.stage, stage, memory_order_relaxed);
    atomic_store_explicit(&progress.percent, fraction < 1 ? (int)(100 * fraction) : 100, memory_order_relaxed);
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* Spaces rub out the last line, which works on any terminal as long as no line wraps. */
static void draw(long seconds)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char line[LONGEST_LINE + 1], share[sizeof " -2147483648%"] = "";
    int percent = progress.percent;
    if (percent > 0)
        snprintf(share, sizeof share, " %d%%", percent);
    snprintf(line, window.ws_col > 0 && window.ws_col < sizeof line ? window.ws_col : sizeof line,
             "depverify: %s%s (%ld s)", progress.stage, share, seconds);
    progress.drawn_width = fprintf(stderr, "\r%-*s", progress.drawn_width, line) - 1;
}

static void *tick(void *unused)
{
    pthread_mutex_lock(&progress.lock);
    while (progress.is_shown) {
        if (pthread_cond_timedwait(&progress.hidden, &progress.lock, &progress.next_tick) == 0)
            continue;
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        if (!is_in_background())
            draw(now.tv_sec - progress.start.tv_sec - (now.tv_nsec < progress.start.tv_nsec));
        long next = now.tv_nsec + TICK_NANOSECONDS;
        progress.next_tick = (struct timespec){now.tv_sec + next / SECOND_NANOSECONDS, next % SECOND_NANOSECONDS};
    }
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

static void start_clock(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&progress.hidden, &attributes);
    pthread_condattr_destroy(&attributes);
    clock_gettime(CLOCK_MONOTONIC, &progress.start);
    progress.next_tick = (struct timespec){progress.start.tv_sec + 1, progress.start.tv_nsec};
}

void progress_show(void)
{
    if (progress.is_shown || !isatty(STDERR_FILENO))
        return;
    if (!progress.next_tick.tv_sec)
        start_clock();
    fflush(stdout);
    note_progress("reading", 0, NULL);
    progress.is_shown = true;
    if (pthread_create(&progress.thread, NULL, tick, NULL) != 0)
        progress.is_shown = false;
}

void progress_hide(void)
{
    if (!progress.is_shown)
        return;
    pthread_mutex_lock(&progress.lock);
    progress.is_shown = false;
    pthread_cond_signal(&progress.hidden);
    pthread_mutex_unlock(&progress.lock);
    pthread_join(progress.thread, NULL);
    if (progress.drawn_width > 0)
        fprintf(stderr, "\r%*s\r", progress.drawn_width, "");
    progress.drawn_width = 0;
}
