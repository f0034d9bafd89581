/* Many threads at once, while the directory changes, the process forks or exits, or a thread is cancelled. */
#include "record/inspect.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 8, ROWS_PER_THREAD = 10000, ROWS = THREADS * ROWS_PER_THREAD, DIRECTORIES = 3, CHANGES = 100 };

static atomic_uint next_row, changes;
static atomic_bool must_stop;

static void start_threads(pthread_t *threads, void *(*body)(void *))
{
    next_row = 0;
    must_stop = false;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, body, NULL);
    while (next_row == 0)
        usleep(100);
}

static void join_threads(const pthread_t *threads)
{
    must_stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *record_a_share(void *unused)
{
    for (int i = 0; i < ROWS_PER_THREAD; i++) {
        uint32_t number = next_row++;
        /* Keeps the rows spread over all the changes, however the threads are scheduled. */
        while (number / (ROWS / CHANGES) > changes)
            usleep(50);
        record_numbered(number);
        depv_stream_launch(number % 4, task(number));
        if (number % 64 == 0) {
            depv_name_function((int32_t)number % 5, "f");
            depv_name_range(number, number + 100, "r");
            depv_record_range(task(number), DEPV_READ, number, number + 1);
            depv_device_sync();
        }
    }
    return unused;
}

static void no_row_is_lost_or_torn_while_the_directory_changes(void)
{
    static char directories[DIRECTORIES][PATH_MAX];
    static unsigned char times_seen[ROWS];
    for (int i = 0; i < DIRECTORIES; i++) {
        open_new_run();
        snprintf(directories[i], PATH_MAX, "%s", run);
    }
    pthread_t threads[THREADS];
    start_threads(threads, record_a_share);
    for (; changes < CHANGES; changes++) {
        while (next_row < changes * (ROWS / CHANGES))
            usleep(50);
        CU_ASSERT_EQUAL(depv_open(directories[changes % DIRECTORIES]), 0);
    }
    join_threads(threads);
    CU_ASSERT_EQUAL(depv_close(), 0);

    long launches = 0, torn_rows = 0, rows_seen_once = 0;
    for (int i = 0; i < DIRECTORIES; i++) {
        look_at(directories[i]);
        CU_ASSERT_TRUE(looks_complete() && info_value("cellRows") > 0);
        CU_ASSERT_EQUAL(info_value("cellRows"), count_rows(CELL_FILE));
        CU_ASSERT_EQUAL(info_value("edgeRows"), count_rows(EDGE_FILE));
        launches += count_rows("stream_launches.csv");
        uint32_t number;
        for (const char *line = rows_of(CELL_FILE), *end; *line; line = end + 1) {
            end = rawmemchr(line, '\n');
            if (is_numbered_row(line, (size_t)(end - line), &number) && number < ROWS)
                times_seen[number]++;
            else
                torn_rows++;
        }
    }
    for (int i = 0; i < ROWS; i++)
        rows_seen_once += times_seen[i] == 1;
    CU_ASSERT_EQUAL(torn_rows, 0);
    CU_ASSERT_EQUAL(rows_seen_once, ROWS);
    CU_ASSERT_EQUAL(launches, ROWS);
}

static void *record_until_stopped(void *unused)
{
    while (!must_stop) {
        for (int i = 0; i < 50; i++, next_row++)
            depv_record_range(task(0), DEPV_READ, 0, 1);
        usleep(1);
    }
    return unused;
}

static void record_and_close(void)
{
    record_numbered(0);
    /* Leak checkers cannot scan the threads that the fork left behind. */
    _exit(depv_close());
}

static void a_fork_among_busy_threads_does_not_deadlock(void)
{
    pthread_t threads[THREADS];
    open_new_run();
    start_threads(threads, record_until_stopped);
    for (int i = 0; i < 30; i++)
        ASSERT_IN_CHILD(record_and_close);
    join_threads(threads);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(count_rows(MEMORY_FILE), next_row);
    CU_ASSERT_FALSE(exists(trace_path(CELL_FILE)));
}

static void exit_among_busy_threads(void)
{
    pthread_t threads[THREADS];
    depv_open(run);
    start_threads(threads, record_until_stopped);
}

static void threads_may_outlive_main(void)
{
    for (int i = 0; i < 5; i++) {
        choose_new_run();
        ASSERT_IN_CHILD(exit_among_busy_threads);
        CU_ASSERT_TRUE(count_rows(MEMORY_FILE) > 0);
        CU_ASSERT_TRUE(info_value("closed") == 0 || info_value("memoryRows") == count_rows(MEMORY_FILE));
    }
}

static void *record_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    for (uint32_t i = 0; i < ROWS_PER_THREAD; i++)
        record_numbered(i);
    depv_record_range(task(0), DEPV_READ, 2, 1);
    depv_close();
    return unused;
}

static void no_call_is_a_cancellation_point(void)
{
    pthread_t thread;
    open_new_run();
    pthread_create(&thread, NULL, record_while_cancelled, NULL);
    pthread_join(thread, NULL);
    CU_ASSERT_EQUAL(info_value("cellRows"), ROWS_PER_THREAD);
}

int main(void)
{
    return RUN_TESTS(TEST(threads_may_outlive_main), TEST(no_row_is_lost_or_torn_while_the_directory_changes),
                     TEST(a_fork_among_busy_threads_does_not_deadlock), TEST(no_call_is_a_cancellation_point));
}
