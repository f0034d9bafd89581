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
    ASSERT_ROWS("stream_launches.csv", "0,65536,0xffffffffffffffff\n0,131072,0xffffffffffffffff\n"
                                       "0,196608,0x0\n0,262144,0x0\n0,327680,0x7\n");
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
    depv_stream_sync(1);
    depv_stream_launch(2, task(3));
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 2);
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

int main(void)
{
    return RUN_TESTS(TEST(common_patterns_need_no_join_point), TEST(a_continued_trace_keeps_its_order_and_its_join_ids),
                     TEST(order_into_an_earlier_batch_is_invalid), TEST(rows_follow_the_calls_and_not_the_streams));
}
