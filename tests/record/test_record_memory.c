/* Too little memory, and how much the recorder keeps. It replaces malloc, so it runs without sanitizers. */
#include "format/format.h"
#include "record/inspect.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

enum { NEVER = -1, EXIT_NOTHING_FAILED = 9, MANY_CELLS = 1000 };

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);

static long allocations_until_failure = NEVER;
static long chosen_allocation;

static bool is_failing(void)
{
    if (allocations_until_failure == NEVER || allocations_until_failure-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    return is_failing() ? NULL : __libc_malloc(size);
}

__attribute__((visibility("default"))) void *calloc(size_t nmemb, size_t size)
{
    return is_failing() ? NULL : __libc_calloc(nmemb, size);
}

static void make_every_kind_of_call(void)
{
    static const uint32_t cells[MANY_CELLS];
    errno = EDOM;
    depv_name_slot(0, "a", DEPV_ROLE_INPUT);
    depv_name_range(0, 8, "b");
    depv_record_cells(task(0), DEPV_READ, 0, cells, MANY_CELLS);
    depv_record_region(task(0), DEPV_READ, 0, &(depv_grid){1, {MANY_CELLS}, {1}}, &(uint64_t){0},
                       &(uint64_t){MANY_CELLS});
    depv_record_range(task(0), DEPV_READ, 0, 8);
    depv_stream_launch(1, task(0));
    depv_event_record(1, 1);
    depv_stream_wait(2, 1);
    depv_stream_launch(2, task(1));
    depv_handoff_send(1);
    depv_allocate(task(1), 0, 8, "c", 0);
    depv_name_stream(3, "d");
    depv_record_uncertain_edge(task(0), task(1), &(depv_doubt){"e", "f"});
    depv_join_job("g", 0, 1);
    depv_record_row(&(depv_table){"own.csv", (const char *[]){"a"}, 1}, &(depv_field){.kind = DEPV_FIELD_REAL});
    CU_ASSERT_EQUAL(errno, EDOM);
}

static void assert_whole_or_marked(int error)
{
    CU_ASSERT_EQUAL(looks_complete(), error == 0);
    if (error) {
        CU_ASSERT_EQUAL(error, ENOMEM);
        return;
    }
    const char *one_row_each[] = {
        SLOT_FILE,           MEMORY_FILE,           EDGE_FILE,     "mem_range_names.csv", "own.csv",
        "mem_lifetimes.csv", "uncertain_edges.csv", "job_rank.csv"};
    for (size_t i = 0; i < sizeof one_row_each / sizeof *one_row_each; i++)
        CU_ASSERT_EQUAL(count_rows(one_row_each[i]), 1);
    long cells = 0;
    for (const char *at = rows_of(CELL_FILE); *at; at++)
        cells += *at == ';' || *at == ']';
    CU_ASSERT_EQUAL(cells, 2 * MANY_CELLS);
}

static void with_one_failed_allocation(void)
{
    allocations_until_failure = chosen_allocation;
    if (depv_open(run) == ENOMEM)
        return;
    make_every_kind_of_call();
    int error = depv_close();
    if (allocations_until_failure != NEVER)
        _exit(EXIT_NOTHING_FAILED);
    assert_whole_or_marked(error);
}

static void any_allocation_may_fail(void)
{
    int status = 0;
    for (chosen_allocation = 0; status == 0; chosen_allocation++) {
        choose_new_run();
        status = wait_status(start_child(with_one_failed_allocation));
    }
    CU_ASSERT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOTHING_FAILED);
    CU_ASSERT_TRUE(chosen_allocation > 30);
}

static void with_no_memory_at_all(void)
{
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    open_new_run();
    setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max});
    for (size_t size = 4096; size; size--)
        for (void *volatile block = run; block;)
            block = malloc(size); /* NOLINT(clang-analyzer-unix.Malloc): that is the fault */
    make_every_kind_of_call();
    setrlimit(RLIMIT_AS, &before);
    CU_ASSERT_EQUAL(depv_close(), ENOMEM);
    CU_ASSERT_TRUE(info_value("droppedRows") > 0);
}

static void exhausted_memory_drops_rows(void)
{
    ASSERT_IN_CHILD(with_no_memory_at_all);
}

static size_t heap_bytes(void)
{
    return (size_t)mallinfo2().uordblks;
}

static void *use_and_retire(void *argument)
{
    uint32_t id = *(uint32_t *)argument;
    depv_handoff_receive(id - 1);
    depv_handoff_retire(id - 1);
    depv_name_range(id, id + 1, "a");
    depv_stream_launch(id, task(id));
    depv_event_record(id, id);
    depv_stream_retire(id);
    depv_event_sync(id);
    depv_event_retire(id);
    depv_retire_range(id);
    depv_allocate(task(id), id, id + 1, "a", 0);
    depv_free(task(id), id);
    depv_flag_set(task(id), id);
    depv_record_uncertain_edge(task(0), task(id),
                               &(depv_doubt){(char[]){(char)('a' + id % 26), (char)('a' + id % 25), 0}});
    depv_name_stream(DEPV_STREAM_PER_THREAD, "own");
    depv_stream_launch(DEPV_STREAM_PER_THREAD, task(id));
    depv_handoff_send(id);
    return NULL;
}

static void memory_follows_the_live_objects(void)
{
    enum { WARM_UP = 100, ROUNDS = 3000 };
    size_t warm = 0;
    open_new_run();
    for (uint32_t id = 1; id < ROUNDS; id++) {
        pthread_t thread;
        pthread_create(&thread, NULL, use_and_retire, &id);
        pthread_join(thread, NULL);
        if (id == WARM_UP)
            warm = heap_bytes();
    }
    CU_ASSERT_TRUE(heap_bytes() < warm + ROUNDS);
    CU_ASSERT_EQUAL(depv_close(), 0);
}

static void with_rows_past_the_limit(void)
{
    size_t count = MAX_FIELD_BYTES / strlen("4294967295;") + 1;
    char *bytes = malloc(MAX_FIELD_BYTES + 1);
    memset(bytes, 0xff, MAX_FIELD_BYTES);
    bytes[MAX_FIELD_BYTES] = '\0';
    open_new_run();
    depv_record_cells(task(0), DEPV_READ, 0, (uint32_t *)bytes, count);
    depv_name_function(0, bytes);
    free(bytes);
    CU_ASSERT_EQUAL(depv_close(), E2BIG);
    CU_ASSERT_TRUE(info_value("cellRows") == 2 && info_value("droppedRows") == 1);
    struct stat status;
    size_t rest = strlen("seqNo,slotIdx,funcIdx,opIdx,taskId,accessType,cellIdxList,allConcrete\n") +
                  2 * strlen("0,0,0,0,0,R,[,1\n");
    CU_ASSERT_TRUE(stat(trace_path(CELL_FILE), &status) == 0 && (size_t)status.st_size == 11 * count + rest);
}

static void a_row_past_the_limit_is_split_or_dropped(void)
{
    ASSERT_IN_CHILD(with_rows_past_the_limit);
}

static void closed_traces_keep_little_and_say_what_they_forgot(void)
{
    enum { TRACES = 200, EVENTS = 2000, MOST_BYTES = 4 << 20 };
    char first[PATH_MAX], second_last[PATH_MAX];
    size_t before = heap_bytes();
    for (int trace = 0; trace < TRACES; trace++) {
        snprintf(second_last, sizeof second_last, "%s", run);
        open_new_run();
        if (trace == 0)
            snprintf(first, sizeof first, "%s", run);
        depv_stream_launch(1, task(0));
        for (uint64_t event = 0; event < EVENTS; event++)
            depv_event_record(event, 1);
        CU_ASSERT_EQUAL(depv_close(), 0);
    }
    CU_ASSERT_TRUE(heap_bytes() < before + MOST_BYTES);
    for (int is_old = 0; is_old < 2; is_old++) {
        look_at(is_old ? first : second_last);
        CU_ASSERT_EQUAL(depv_open(run), 0);
        depv_stream_launch(1, task(1));
        CU_ASSERT_EQUAL(depv_close(), 0);
        CU_ASSERT_TRUE(count_rows(EDGE_FILE) == !is_old && count_rows("trace_gaps.csv") == is_old);
    }
}

int main(void)
{
    return RUN_TESTS(TEST(any_allocation_may_fail), TEST(exhausted_memory_drops_rows),
                     TEST(memory_follows_the_live_objects), TEST(a_row_past_the_limit_is_split_or_dropped),
                     TEST(closed_traces_keep_little_and_say_what_they_forgot));
}
