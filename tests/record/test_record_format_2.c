/* The rows that are new in format 2, and when a trace says that it has any. */
#include "record/inspect.h"

#include <unistd.h>

static const depv_doubt doubt = {"=why", "mend it"};

static void tensors_are_written_as_given(void)
{
    const uint64_t shape[] = {3, 2};
    open_new_run();
    depv_record_tensor(task(0), DEPV_READ, 100, 4, 2, shape, (int64_t[]){-8, 0});
    depv_record_tensor(task(0), DEPV_WRITE_SOME, 100, 4, 2, shape, (int64_t[]){1, 1});
    depv_record_tensor(task(0), DEPV_READ, 100, 4, 2, shape, NULL);
    depv_record_tensor(task(0), DEPV_ATOMIC_SOME, 100, 4, 0, NULL, NULL);
    depv_record_tensor(task(0), DEPV_READ_SOME, 100, 4, 2, (uint64_t[]){3, 0}, (int64_t[]){-1000, 1});
    ASSERT_ROWS(MEMORY_FILE, "0,0,0,0,0,R,36,104,[],[3;2],[],LOCAL,1,0,[-8;0],,\n"
                             "0,0,0,0,0,W,100,116,[],[3;2],[],LOCAL,0,0,[1;1],,\n"
                             "0,0,0,0,0,R,100,124,[0],[24],[24],LOCAL,1,0,,,\n"
                             "0,0,0,0,0,A,100,104,[0],[4],[4],LOCAL,0,0,,,\n"
                             "0,0,0,0,0,R,100,100,[0],[0],[0],LOCAL,1,0,,,\n");
}

static void some_cells_stay_one_row(void)
{
    enum { SIDE = 1100 };
    open_new_run();
    depv_record_cells(task(0), DEPV_WRITE_SOME, 0, (uint32_t[]){1, 5}, 2);
    depv_record_cells(task(0), DEPV_WRITE_SOME, 0, NULL, 0);
    depv_record_region(task(0), DEPV_READ_SOME, 0, &(depv_grid){2, {SIDE, SIDE}, {1, 1}}, (uint64_t[]){0, 0},
                       (uint64_t[]){SIDE, SIDE});
    ASSERT_ROWS(CELL_FILE, "0,0,0,0,0,W,[1;5],0\n0,0,0,0,0,W,[],1\n0,0,0,0,0,R,[],0\n");
}

static void no_number_is_long_enough_to_be_rounded(void)
{
    open_new_run();
    depv_record_range(task(0), DEPV_READ, 999999999999999, 1000000000000000);
    depv_signal_raise(task(0), 10, UINT64_MAX);
    depv_flag_set(task(0), UINT64_MAX);
    depv_flag_take(task(1), UINT64_MAX);
    ASSERT_ROWS(MEMORY_FILE, "0,0,0,0,0,R,999999999999999,1000000000000000,[0],[1],[1],LOCAL,1,0\n");
    ASSERT_ROWS("sync_operations.csv", "0,0,0,raise,0xa,0xffffffffffffffff,\n0,0,0,set,0xffffffffffffffff,,1\n"
                                       "0,65536,0,take,0xffffffffffffffff,,2\n");
}

static void a_doubt_is_spelled_out_once_in_each_trace(void)
{
    for (int trace = 0; trace < 2; trace++) {
        open_new_run();
        depv_record_uncertain_edge(task(0), task(1), &doubt);
        depv_record_uncertain_edge(task(0), task(2), &(depv_doubt){"other", NULL});
        depv_record_uncertain_range(task(0), DEPV_WRITE, 0, 1, &doubt);
        ASSERT_ROWS("trace_doubts.csv", "1,\"'=why\",\"mend it\"\n2,\"other\",\"\"\n");
        ASSERT_ROWS("uncertain_edges.csv", "0,0,65536,1\n0,0,131072,2\n");
        ASSERT_ROWS(MEMORY_FILE, "0,0,0,0,0,W,0,1,[0],[1],[1],LOCAL,1,0,,1,\n");
    }
}

static void fresh_tasks_differ_and_need_verify_mode(void)
{
    open_new_run();
    depv_task first = depv_next_task(7), second = depv_next_task(7);
    CU_ASSERT_TRUE(first.batch == 0 && first.func_key == 7 && second.func_idx == first.func_idx + 1);
    CU_ASSERT_EQUAL(depv_close(), 0);
    depv_task while_off = depv_next_task(7);
    CU_ASSERT_EQUAL(depv_allocate(first, 0, 1, "a", 0), 0);
    open_new_run();
    depv_host_task(while_off);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 1);
}

static void allocate_across_traces(void)
{
    open_new_run();
    CU_ASSERT_EQUAL(depv_allocate(task(0), 0, 64, "pool", DEPV_HOLDS_DATA), 1);
    CU_ASSERT_EQUAL(depv_allocate(task(0), 0, 8, NULL, DEPV_GUARDED), 2);
    depv_record_range(task(1), DEPV_READ, 0, 8);
    depv_task_uses(task(1), 2);
    depv_free(task(2), 0);
    depv_free(task(2), 4);
    ASSERT_ROWS("mem_lifetimes.csv", "0,0,0,allocate,0,64,\"pool\",1,0,1,1\n0,0,0,allocate,0,8,\"\",0,1,2,2\n"
                                     "0,65536,0,use,,,,,,2,3\n0,131072,0,free,0,,,,,2,4\n0,131072,0,free,4,,,,,,5\n");
    ASSERT_ROWS(MEMORY_FILE, "0,1,0,65536,0,R,0,8,[0],[8],[8],LOCAL,1,0,,,2\n");
    CU_ASSERT_FALSE(exists(trace_path("mem_inherited.csv")));

    open_new_run();
    depv_free(task(0), 0);
    ASSERT_ROWS("mem_inherited.csv", "1,0,64,\"pool\"\n");
    ASSERT_ROWS("mem_lifetimes.csv", "0,0,0,free,0,,,,,1,1\n");
}

static void a_free_ends_the_latest_allocation_even_of_an_earlier_trace(void)
{
    ASSERT_IN_CHILD(allocate_across_traces);
}

static void name_streams(void)
{
    open_new_run();
    depv_name_stream(5, "early");
    depv_stream_create(5);
    depv_stream_launch(5, task(0));
    depv_name_stream(5, "late");
    depv_set_device(3);
    depv_stream_launch(0, task(1));
    depv_stream_launch_early(DEPV_STREAM_PER_THREAD, task(2));
    depv_host_task(task(3));
    ASSERT_ROWS("streams.csv", "1,created,0x5,0,,\"early\",1\n1,created,0x5,0,,\"late\",2\n2,default,0x0,3,,\"\",3\n"
                               "3,perThread,0xfffffffffffffffe,3,1,\"\",4\n4,host,,,1,\"\",5\n");
    ASSERT_ROWS("stream_launches.csv",
                "0,0,0x5,1,0\n0,65536,0x0,2,0\n0,131072,0xfffffffffffffffe,3,1\n0,196608,,4,0\n");

    open_new_run();
    depv_stream_launch(5, task(0));
    depv_stream_retire(5);
    depv_stream_launch(5, task(1));
    ASSERT_ROWS("streams.csv", "1,created,0x5,0,,\"late\",1\n2,created,0x5,3,,\"\",2\n");
}

static void a_stream_keeps_its_name_until_it_is_retired(void)
{
    ASSERT_IN_CHILD(name_streams);
}

static void locate_a_function(void)
{
    open_new_run();
    for (int i = 0; i < 2; i++)
        depv_locate_function(-2, 1, "/bin/a", 0x10);
    ASSERT_ROWS("func_frames.csv", "-2,1,\"/bin/a\",0x10\n");
    open_new_run();
    record_numbered(0);
    CU_ASSERT_EQUAL(count_rows("func_frames.csv"), 1);
}

static void a_frame_is_written_once_in_each_trace(void)
{
    ASSERT_IN_CHILD(locate_a_function);
}

static int chosen_call;

/* clang-format off */
#define NEW_CALLS(X) \
    X(depv_host_task(task(1))) X(depv_stream_launch_early(1, task(1))) X(depv_name_stream(1, "a")) \
    X(depv_stream_launch(DEPV_STREAM_PER_THREAD, task(1))) X(depv_record_range(task(1), DEPV_READ_SOME, 0, 1)) \
    X(depv_record_cells(task(1), DEPV_WRITE_SOME, 0, (uint32_t[]){0}, 1)) \
    X(depv_record_tensor(task(1), DEPV_READ, 0, 1, 0, NULL, NULL)) X(depv_task_holds(task(1), 1)) \
    X(depv_record_gap(DEPV_GAP_ORDER, "a")) X(depv_allocate(task(1), 0, 1, "a", 0)) X(depv_free(task(1), 0)) \
    X(depv_signal_wait(task(1), 1, 1)) X(depv_flag_set(task(1), 1)) X(depv_rendezvous(task(1), 1, 2)) \
    X(depv_join_job("a", 0, 2)) X(depv_share_range(1, 0, 1)) X(depv_share_signal(1, 1)) \
    X(depv_record_uncertain_edge(task(0), task(1), &doubt)) \
    X(depv_record_uncertain_range(task(1), DEPV_READ, 0, 1, &doubt)) X(depv_promise_order_first()) \
    X(depv_set_vocabulary(DEPV_VOCABULARY_OPENCL)) X(depv_set_slot_grid(0, &(depv_grid){1, {0}, {1}}))
/* clang-format on */
#define MAKE_IF_CHOSEN(call)    \
    if (place++ == chosen_call) \
        (call);
#define ONE_FOR(call) 1,

static void crash_after_a_new_call(void)
{
    CU_ASSERT_EQUAL(depv_open(run), 0);
    depv_name_slot(0, "a", DEPV_ROLE_INTERNAL);
    depv_stream_launch(1, task(0));
    depv_record_unknown_cells(task(0), DEPV_WRITE, 0);
    depv_record_range(task(0), DEPV_WRITE, 0, 1);
    bool was_plain = info_value("format") == 1;
    int place = 0;
    NEW_CALLS(MAKE_IF_CHOSEN)
    _exit(!was_plain);
}

/* A reader of format 1 refuses a higher one, and would pass what it skips. */
static void the_first_new_call_raises_the_format(void)
{
    for (chosen_call = 0; chosen_call < (int)sizeof(char[]){NEW_CALLS(ONE_FOR)}; chosen_call++) {
        choose_new_run();
        ASSERT_IN_CHILD(crash_after_a_new_call);
        CU_ASSERT_EQUAL(info_value("format"), 2);
    }
}

int main(void)
{
    /* The first runs before this process has numbered a thread. */
    return RUN_TESTS(TEST(a_stream_keeps_its_name_until_it_is_retired), TEST(tensors_are_written_as_given),
                     TEST(some_cells_stay_one_row), TEST(no_number_is_long_enough_to_be_rounded),
                     TEST(a_doubt_is_spelled_out_once_in_each_trace), TEST(fresh_tasks_differ_and_need_verify_mode),
                     TEST(a_free_ends_the_latest_allocation_even_of_an_earlier_trace),
                     TEST(a_frame_is_written_once_in_each_trace), TEST(the_first_new_call_raises_the_format));
}
