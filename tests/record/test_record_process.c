/* The environment, exit, fork and the host's descriptors. The test's own process never calls the recorder. */
#include "record/inspect.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DESCRIPTORS_SEARCHED = 256 };

static char folder[PATH_MAX];

static pid_t run_in_new_folder(void (*body)(void))
{
    choose_new_run();
    snprintf(folder, sizeof folder, "%s", run);
    CU_ASSERT_EQUAL(mkdir(folder, 0777), 0);
    CU_ASSERT_EQUAL(chdir(folder), 0);
    pid_t child = start_child(body);
    CU_ASSERT_EQUAL(wait_status(child), 0);
    return child;
}

static void record_while_off(void)
{
    setenv("DEPVERIFY", "0", 1);
    record_numbered(0);
    setenv("DEPVERIFY", "1", 1);
    record_numbered(1);
    CU_ASSERT_FALSE(depv_enabled());
}

static void the_variable_is_read_once(void)
{
    run_in_new_folder(record_while_off);
    CU_ASSERT_EQUAL(rmdir(folder), 0);
}

static void record_and_leave(void)
{
    setenv("DEPVERIFY", "1", 1);
    CU_ASSERT_TRUE(depv_enabled());
    CU_ASSERT_EQUAL(chdir("/"), 0);
    record_numbered(0);
}

static void record_elsewhere(void)
{
    setenv("DEPVERIFY_DIR", "else/where", 1);
    record_and_leave();
}

static void the_variable_switches_it_on_and_exit_closes(void)
{
    pid_t child = run_in_new_folder(record_and_leave);
    CU_ASSERT_TRUE(look_at_run_of("output", child) && looks_complete());
    child = run_in_new_folder(record_elsewhere);
    CU_ASSERT_TRUE(look_at_run_of("else/where", child) && looks_complete());
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 1);
}

static void record_at_exit(void)
{
    record_numbered(1);
}

/* libc flushes streams after all destructors, the recorder's included. */
static ssize_t record_after_destructors(void *is_valid, const char *bytes, size_t size)
{
    (void)bytes;
    if (!looks_complete())
        _exit(EXIT_FAILURE);
    record_numbered(2);
    depv_record_range(task(0), DEPV_READ, is_valid ? 0 : 2, 1);
    return (ssize_t)size;
}

static void leave_with_late_rows(void *is_valid)
{
    atexit(record_at_exit);
    fputc('x', fopencookie(is_valid, "w", (cookie_io_functions_t){.write = record_after_destructors}));
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(0);
}

static void leave_with_valid_rows(void)
{
    leave_with_late_rows(run);
}

static void leave_with_an_invalid_row(void)
{
    leave_with_late_rows(NULL);
}

static void rows_during_exit_count(void)
{
    run_in_new_folder(leave_with_valid_rows);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 3);
    CU_ASSERT_TRUE(looks_complete() && info_value("cellRows") == 3 && info_value("memoryRows") == 1);
    run_in_new_folder(leave_with_an_invalid_row);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 1);
}

static void record_two_rows(void)
{
    record_numbered(1);
    record_numbered(2);
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);
}

static void fork_while_recording(const char *folder_of_child)
{
    CU_ASSERT_EQUAL(depv_run_dir(run, PATH_MAX), 0);
    depv_name_slot(0, "a", DEPV_ROLE_INPUT);
    record_numbered(0);
    pid_t child = start_child(record_two_rows);
    CU_ASSERT_EQUAL(wait_status(child), 0);
    CU_ASSERT_EQUAL(info_value("closed"), 0);
    record_numbered(3);
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(CELL_FILE, "0,0,0,0,0,W,[0],1\n3,0,0,0,0,W,[3;4;5;6],1\n");

    CU_ASSERT_TRUE(look_at_run_of(folder_of_child, child) && looks_complete());
    ASSERT_ROWS(CELL_FILE, "1,0,0,0,0,W,[1;2],1\n2,0,0,0,0,W,[2;3;4],1\n");
    CU_ASSERT_EQUAL(count_rows(SLOT_FILE), 1);
}

static void fork_after_open(void)
{
    CU_ASSERT_EQUAL(depv_open("runs/parent"), 0);
    fork_while_recording("runs");
}

static void fork_with_the_variable(void)
{
    setenv("DEPVERIFY", "1", 1);
    fork_while_recording("output");
}

static void a_child_has_its_own_trace(void)
{
    run_in_new_folder(fork_after_open);
    run_in_new_folder(fork_with_the_variable);
}

static void count_descriptors(int *open_count, int *inherited_count)
{
    *open_count = *inherited_count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_SEARCHED; descriptor++) {
        int flags = fcntl(descriptor, F_GETFD);
        *open_count += flags >= 0;
        *inherited_count += flags == 0;
    }
}

static void watch_descriptors(void)
{
    int open_before, inherited_before, open_now, inherited_now;
    close(STDIN_FILENO);
    count_descriptors(&open_before, &inherited_before);
    open_new_run();
    record_numbered(0);
    count_descriptors(&open_now, &inherited_now);
    CU_ASSERT_TRUE(open_now > open_before && inherited_now == inherited_before);
    CU_ASSERT_EQUAL(fcntl(STDIN_FILENO, F_GETFD), -1);
    CU_ASSERT_EQUAL(depv_close(), 0);
    count_descriptors(&open_now, &inherited_now);
    CU_ASSERT_EQUAL(open_now, open_before);
}

static void descriptors_are_private_and_given_back(void)
{
    run_in_new_folder(watch_descriptors);
}

static void reuse_every_descriptor(void)
{
    enum { ROWS = 2000, REUSED = 32 };
    open_new_run();
    record_numbered(0);
    int own = open("own", O_RDWR | O_CREAT, 0666);
    for (int descriptor = STDERR_FILENO + 1; descriptor < REUSED; descriptor++)
        dup2(own, descriptor);
    for (uint32_t i = 1; i < ROWS; i++)
        record_numbered(i);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), ROWS);
    for (int descriptor = STDERR_FILENO + 1; descriptor < REUSED; descriptor++)
        CU_ASSERT_EQUAL(lseek(descriptor, 0, SEEK_END), 0);
}

static void the_host_may_take_the_descriptors(void)
{
    run_in_new_folder(reuse_every_descriptor);
}

static void record_and_exit(int signal_number)
{
    (void)signal_number;
    /* NOLINTBEGIN(bugprone-signal-handler): hosts do this, so it must not hang */
    record_numbered(1);
    exit(depv_close() == EDEADLK ? EXIT_SUCCESS : EXIT_FAILURE);
    /* NOLINTEND(bugprone-signal-handler) */
}

/* The recorder reads a range's name with its lock held, so the fault lands inside the call. */
static void exit_from_a_handler(void)
{
    signal(SIGSEGV, record_and_exit);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(0);
    depv_name_range(0, 1, mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    CU_FAIL("no fault");
}

static void a_signal_handler_cannot_deadlock(void)
{
    run_in_new_folder(exit_from_a_handler);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 1);
    CU_ASSERT_FALSE(looks_complete());
}

static pthread_t worker;
static int wake_worker[2];

static void *record_when_woken(void *unused)
{
    if (read(wake_worker[0], &(char){0}, 1) == 1)
        for (uint32_t i = 1; i < 100; i++)
            record_numbered(i);
    return unused;
}

static void join_worker(void)
{
    if (write(wake_worker[1], "x", 1) != 1 || pthread_join(worker, NULL) != 0)
        _exit(EXIT_FAILURE);
}

static void exit_from_a_handler_and_join(void)
{
    CU_ASSERT_TRUE(pipe(wake_worker) == 0 && pthread_create(&worker, NULL, record_when_woken, NULL) == 0);
    atexit(join_worker);
    exit_from_a_handler();
}

static void nor_can_a_thread_that_it_joins(void)
{
    run_in_new_folder(exit_from_a_handler_and_join);
    CU_ASSERT_FALSE(looks_complete());
}

int main(void)
{
    unsetenv("DEPVERIFY_DIR");
    return RUN_TESTS(TEST(the_variable_is_read_once), TEST(the_variable_switches_it_on_and_exit_closes),
                     TEST(rows_during_exit_count), TEST(a_child_has_its_own_trace),
                     TEST(descriptors_are_private_and_given_back), TEST(the_host_may_take_the_descriptors),
                     TEST(a_signal_handler_cannot_deadlock), TEST(nor_can_a_thread_that_it_joins));
}
