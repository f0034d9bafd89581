/* The rows that stream calls write. What they order is held against a model in test_stream_model.py. */
#include "record/inspect.h"

#include <errno.h>
#include <limits.h>

static void common_patterns_need_no_join_point(void)
{
    open_new_run();
    depv_stream_launch(UINT64_MAX, task(1));
    depv_stream_launch(UINT64_MAX, task(2));
    depv_event_record(0, UINT64_MAX);
    depv_stream_wait(0, 0);
    depv_stream_launch(0, task(3));
    depv_stream_sync(0);
    depv_stream_launch(0, task(4));
    depv_stream_sync(0);
    depv_stream_launch(7, task(5));
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(EDGE_FILE, "stream,-1,0,1,0,65536,0,2,0,131072,0\n"
                           "event,-1,0,2,0,131072,0,3,0,196608,0\n"
                           "stream,-1,0,3,0,196608,0,4,0,262144,0\n"
                           "sync,-1,0,4,0,262144,0,5,0,327680,0\n");
    ASSERT_ROWS("stream_launches.csv", "0,65536,0xffffffffffffffff,1,0\n0,131072,0xffffffffffffffff,1,0\n"
                                       "0,196608,0x0,2,0\n0,262144,0x0,2,0\n0,327680,0x7,3,0\n");
}

static void a_continued_trace_keeps_its_order_and_its_join_ids(void)
{
    char first[PATH_MAX];
    open_new_run();
    snprintf(first, sizeof first, "%s", run);
    depv_stream_launch(1, task(1));
    depv_stream_launch(2, task(2));
    depv_device_sync();

    open_new_run();
    depv_stream_launch(1, task(1));
    depv_stream_sync(1);
    CU_ASSERT_FALSE(exists(trace_path(EDGE_FILE)));

    look_at(first);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    depv_stream_launch(3, task(3));
    depv_stream_launch(4, task(4));
    depv_device_sync();
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(EDGE_FILE, "sync,-1,0,1,0,65536,-1,-1,-1,-1,0\nsync,-1,0,2,0,131072,-1,-1,-1,-1,0\n"
                           "sync,-1,-1,-1,-1,-1,0,3,0,196608,0\nsync,-1,-1,-1,-1,-1,0,4,0,262144,0\n"
                           "sync,-1,0,3,0,196608,-1,-1,-1,-2,0\nsync,-1,0,4,0,262144,-1,-1,-1,-2,0\n");
}

static void order_into_an_earlier_batch_is_invalid(void)
{
    open_new_run();
    depv_stream_launch(1, task(1));
    depv_stream_launch(1, (depv_task){.batch = 1});
    CU_ASSERT_EQUAL(info_value("droppedRows"), 0);
    depv_stream_launch(1, task(2));
    depv_stream_launch(2, task(3));
    depv_host_task(task(4));
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 3);
    CU_ASSERT_FALSE(exists(trace_path(EDGE_FILE)));
}

static void rows_follow_the_calls_and_not_the_streams(void)
{
    enum { STREAMS = 1000, ROUNDS = 5 };
    uint32_t launches = 0;
    open_new_run();
    for (int round = 0; round < ROUNDS; round++) {
        for (uint64_t stream = 0; stream < STREAMS; stream++)
            depv_stream_launch(stream, task(launches++));
        depv_device_sync();
    }
    long rows = count_rows(EDGE_FILE);
    CU_ASSERT_TRUE(rows <= 4L * launches);
    for (int i = 0; i < STREAMS; i++) {
        depv_stream_launch(0, task(launches++));
        depv_device_sync();
        depv_device_sync();
    }
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_TRUE(count_rows(EDGE_FILE) - rows <= STREAMS + 4);
}

enum { WIDTH = 200 };

/* Streams `first` and up each wait for the events of streams 0 to WIDTH - 1, in an order of their own, and launch. */
static long rows_for_a_round_of_waits(uint32_t first, uint32_t *launches)
{
    long rows = count_rows(EDGE_FILE);
    for (uint32_t stream = 0; stream < 2 * WIDTH; stream++)
        depv_event_record(stream, stream);
    for (uint32_t stream = first; stream < first + WIDTH; stream++) {
        for (uint32_t step = first ? 0 : 1; step < WIDTH; step++)
            depv_stream_wait(stream, (stream + step) % WIDTH);
        depv_stream_launch(stream, task((*launches)++));
    }
    return count_rows(EDGE_FILE) - rows;
}

static void streams_that_wait_for_the_same_share_a_join_point(void)
{
    uint32_t launches = 0;
    open_new_run();
    for (uint32_t stream = 0; stream < 2 * WIDTH; stream++)
        depv_stream_launch(stream, task(launches++));
    for (int round = 0; round < 3; round++) {
        /* After the first, they find the join point of the other streams' waits. */
        CU_ASSERT_EQUAL(rows_for_a_round_of_waits(0, &launches), (round ? 2 : 3) * WIDTH);
        CU_ASSERT_EQUAL(rows_for_a_round_of_waits(WIDTH, &launches), 4 * WIDTH + 1);
    }
}

static void a_stream_may_wait_for_ever_more(void)
{
    enum { WAITS = 10000 };
    open_new_run();
    for (uint32_t i = 1; i <= WAITS; i++) {
        depv_stream_launch(i + 1, task(i));
        depv_event_record(1, i + 1);
        depv_stream_wait(1, 1);
    }
    depv_stream_launch(1, task(0));
    /* Each launch leads to one of three join points, and each of those to the next or to the task. */
    CU_ASSERT_EQUAL(count_rows(EDGE_FILE), WAITS + 3);
}

static void threads_that_take_turns_need_no_join_point(void)
{
    open_new_run();
    for (uint32_t i = 0; i < 10; i++) {
        depv_handoff_receive(1);
        depv_host_task(task(i));
        depv_handoff_send(1);
    }
    CU_ASSERT_EQUAL(count_rows(EDGE_FILE), 9);
}

static void create_twice(void)
{
    for (uint32_t i = 0; i < 2; i++) {
        depv_stream_create(5);
        depv_stream_create(5);
        depv_stream_launch(5, task(i));
    }
}

static void a_second_create_is_named(void)
{
    open_new_run();
    CU_ASSERT_PTR_NOT_NULL(strstr(stderr_of(create_twice), "depv_stream_create was called twice for stream 0x5"));
    CU_ASSERT_EQUAL(depv_close(), 0);
}

int main(void)
{
    return RUN_TESTS(TEST(common_patterns_need_no_join_point), TEST(a_continued_trace_keeps_its_order_and_its_join_ids),
                     TEST(order_into_an_earlier_batch_is_invalid), TEST(rows_follow_the_calls_and_not_the_streams),
                     TEST(streams_that_wait_for_the_same_share_a_join_point), TEST(a_stream_may_wait_for_ever_more),
                     TEST(threads_that_take_turns_need_no_join_point), TEST(a_second_create_is_named));
}
