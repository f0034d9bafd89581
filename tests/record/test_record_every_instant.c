/* Steps a child through its calls one instruction at a time, and looks at what a crash would leave after each. */
#include "record/inspect.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_ROW "default,0,0,1,0,65536,0,2,0,131072,0\n"
#define SECOND_ROW "fullCover,123,1000,70000,0,4587520000,2000,80000,0,5242880000,123456\n"

static bool can_map;

static void record_in_steps(void)
{
    if (!can_map)
        setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
    depv_open(run);
    depv_record_edge(task(1), task(2), DEPV_EDGE_DEFAULT, 0);
    depv_close();
    depv_open(run);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(EXIT_FAILURE);
    raise(SIGSTOP);
    depv_record_edge((depv_task){123456, 70000, 0, 1000}, (depv_task){123456, 80000, 0, 2000}, DEPV_EDGE_FULL_COVER,
                     123);
    depv_close();
    _exit(EXIT_SUCCESS);
}

static bool is_torn(const char *row)
{
    size_t length = strcspn(row, "\n");
    return strncmp(row, "?\"", 2) == 0 && strncmp(row + 2, &SECOND_ROW[2], length - 2) == 0 &&
           strlen(row) == length + 1;
}

/* The rows are counted only while it is closed. */
static bool info_is(int closed, int edge_rows)
{
    return info_value("closed") == closed && info_value("droppedRows") == 0 && info_value("edgeRows") == edge_rows;
}

static void step_through(void)
{
    choose_new_run();
    pid_t child = start_child(record_in_steps);
    int status = wait_status(child);
    if (!WIFSTOPPED(status)) {
        puts("\nskipped: ptrace is not allowed here");
        exit(77);
    }
    long torn_instants = 0, wrong_instants = 0;
    for (; WIFSTOPPED(status); status = wait_status(child)) {
        const char *second = rows_of(EDGE_FILE) + strlen(FIRST_ROW);
        bool is_absent = !*second, is_whole = strcmp(second, SECOND_ROW) == 0, torn = is_torn(second);
        torn_instants += torn;
        bool is_sound = is_absent  ? info_is(1, 1) || info_is(0, -1)
                        : is_whole ? info_is(0, -1) || info_is(1, 2)
                                   : torn && info_is(0, -1);
        wrong_instants += !is_sound;
        ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
    }
    CU_ASSERT_EQUAL(status, 0);
    CU_ASSERT_TRUE(torn_instants > 0);
    CU_ASSERT_EQUAL(wrong_instants, 0);
    ASSERT_ROWS(EDGE_FILE, FIRST_ROW SECOND_ROW);
    CU_ASSERT_TRUE(info_is(1, 2));
}

static void a_mapped_row_is_absent_malformed_or_whole(void)
{
    can_map = true;
    step_through();
}

static void a_written_row_is_absent_malformed_or_whole(void)
{
    can_map = false;
    step_through();
}

int main(void)
{
    return RUN_TESTS(TEST(a_mapped_row_is_absent_malformed_or_whole), TEST(a_written_row_is_absent_malformed_or_whole));
}
