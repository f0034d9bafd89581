/* What is on disk after the program dies. */
#include "record/inspect.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS_BEFORE_DEATH = 3000, KILLS = 40 };

static atomic_uint *rows_returned; /* shared with the child */
static int fatal_signal;

static void assert_rows_survived(void)
{
    struct stat status;
    char *content = read_file(trace_path(CELL_FILE));
    CU_ASSERT_TRUE_FATAL(content && stat(trace_path(CELL_FILE), &status) == 0 &&
                         strlen(content) == (size_t)status.st_size);
    free(content);

    const char *line = rows_of(CELL_FILE);
    uint32_t whole_rows = 0;
    for (uint32_t number; *line && is_numbered_row(line, strcspn(line, "\n"), &number) && number == whole_rows;
         whole_rows++)
        line += strcspn(line, "\n") + 1;
    CU_ASSERT_TRUE(whole_rows >= *rows_returned);
    bool is_one_torn_line = strncmp(line, "?\"", 2) == 0 && strcspn(line, "\n") + 1 == strlen(line);
    CU_ASSERT_TRUE(!*line || is_one_torn_line);
    CU_ASSERT_EQUAL(info_value("closed"), 0);
}

static void record_up_to(uint32_t count)
{
    depv_open(run);
    for (uint32_t i = 0; i < count; i++) {
        record_numbered(i);
        *rows_returned = i + 1;
    }
}

static void record_and_die(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    record_up_to(ROWS_BEFORE_DEATH);
    if (fatal_signal) {
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
    _exit(0);
}

static void every_death_keeps_the_rows(void)
{
    const int signals[] = {SIGKILL, SIGSEGV, SIGABRT, 0};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        choose_new_run();
        fatal_signal = signals[i];
        CU_ASSERT_EQUAL(WTERMSIG(wait_status(start_child(record_and_die))), fatal_signal);
        CU_ASSERT_EQUAL(*rows_returned, ROWS_BEFORE_DEATH);
        assert_rows_survived();
    }
}

static void record_until_killed(void)
{
    record_up_to(100000);
    pause();
}

static void a_kill_at_any_moment_keeps_the_rows(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < KILLS; i++) {
        choose_new_run();
        *rows_returned = 0;
        pid_t child = start_child(record_until_killed);
        for (uint64_t rows = 1 + random_below(&seed, 8000); *rows_returned < rows;)
            usleep(20);
        kill(child, SIGKILL);
        wait_status(child);
        assert_rows_survived();
        remove_tree(run);
    }
}

static void no_signal_handler_is_installed(void)
{
    struct sigaction before[NSIG] = {0}, after = {0};
    for (int number = 1; number < SIGRTMIN - 2; number++)
        sigaction(number, NULL, &before[number]);
    open_new_run();
    record_numbered(0);
    for (int number = 1; number < SIGRTMIN - 2; number++)
        CU_ASSERT_TRUE(sigaction(number, NULL, &after) != 0 || after.sa_handler == before[number].sa_handler);
    CU_ASSERT_EQUAL(depv_close(), 0);
}

int main(void)
{
    rows_returned = mmap(NULL, sizeof *rows_returned, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return RUN_TESTS(TEST(every_death_keeps_the_rows), TEST(a_kill_at_any_moment_keeps_the_rows),
                     TEST(no_signal_handler_is_installed));
}
