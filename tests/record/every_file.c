/*
 * Records a job of two ranks into DIR/rank0 and DIR/rank1, of which the first has every file of format 2.
 * Its one error is that rank 0 refills the shared buffer while rank 1 may still read it.
 */
#include <depverify/depverify.h>
#include <stdio.h>
#include <stdlib.h>

enum { COPY_STREAM = 0x10, READY = 7, FLAG = 8, LOCK = 9, BUFFER_KEY = 1, READY_KEY = 2, ALL_REDUCE = 3, SCORES = 0 };
enum { WEIGHTS = 0x10000, SCRATCH = 0x20000, BUFFER = 0x30000, PEER_BUFFER = 0x50000, COUNTER = 0x60000, BYTES = 256 };

static const depv_doubt doubt = {"only a callback orders them", "wait for the event"};

static depv_task start(const char *name, void (*launch)(uint64_t, depv_task), uint64_t stream)
{
    static int32_t function_count;
    depv_name_function(function_count, name);
    depv_task task = depv_next_task(function_count++);
    if (launch)
        launch(stream, task);
    else
        depv_host_task(task);
    return task;
}

static void open_rank(const char *folder, uint32_t rank, uint64_t buffer)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/rank%u", folder, rank);
    if (depv_open(path) != 0)
        exit(EXIT_FAILURE);
    depv_promise_order_first();
    depv_join_job("every_file", rank, 2);
    depv_name_range(buffer, buffer + BYTES, "exchange");
    depv_share_range(BUFFER_KEY, buffer, buffer + BYTES);
    depv_name_signal(READY, "ready");
    depv_share_signal(READY_KEY, READY);
}

static void compute(void)
{
    depv_task allocate = start("allocate", NULL, 0);
    uint64_t scratch = depv_allocate(allocate, SCRATCH, SCRATCH + BYTES, "scratch", 0);
    depv_locate_function(allocate.func_key, 0, "/usr/bin/trainer", 0x1234);

    const depv_grid grid = {2, {64, 64}, {16, 16}};
    depv_name_slot(SCORES, "logits", DEPV_ROLE_INTERNAL);
    depv_name_slot(SCORES, "scores", DEPV_ROLE_INTERNAL);
    depv_task project = start("project", depv_stream_launch, 0);
    depv_label_task(project, "layer 0", "model.c", 12);
    depv_record_region(project, DEPV_WRITE, SCORES, &grid, (uint64_t[]){0, 0}, (uint64_t[]){16, 64});
    depv_record_tensor(project, DEPV_WRITE, SCRATCH + BYTES - 4, 4, 2, (uint64_t[]){8, 8}, (int64_t[]){-1, -8});
    depv_name_operand(project, DEPV_WRITE, SCRATCH, SCRATCH + BYTES, "argument 1 (out)");
    depv_flag_set(project, FLAG);

    depv_task prologue = start("prologue", depv_stream_launch_early, 0);
    depv_record_range(prologue, DEPV_READ_SOME, WEIGHTS, WEIGHTS + BYTES);

    depv_task softmax = start("softmax", depv_stream_launch, DEPV_STREAM_PER_THREAD);
    depv_flag_take(softmax, FLAG);
    depv_task_uses(softmax, scratch);
    depv_task_holds(softmax, LOCK);
    depv_record_uncertain_edge(prologue, softmax, &doubt);
    depv_record_cells(softmax, DEPV_READ_SOME, SCORES, (uint32_t[]){0, 2}, 2);
    depv_record_range(softmax, DEPV_READ, SCRATCH, SCRATCH + BYTES);
    depv_record_uncertain_range(softmax, DEPV_WRITE, COUNTER, COUNTER + 8, &doubt);

    depv_device_sync();
    depv_task release = start("release", NULL, 0);
    depv_free(release, SCRATCH);
    depv_free(release, WEIGHTS);
    depv_record_gap(DEPV_GAP_ACCESSES, "a library's kernels were not seen");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    open_rank(argv[1], 1, PEER_BUFFER);
    depv_task sum = start("sum", depv_stream_launch, COPY_STREAM);
    depv_signal_wait(sum, READY, 1);
    depv_record_range(sum, DEPV_READ, PEER_BUFFER, PEER_BUFFER + BYTES);
    depv_rendezvous(start("all_reduce", depv_stream_launch, COPY_STREAM), ALL_REDUCE, 2);
    depv_retire_range(PEER_BUFFER);
    /* It is still live when the next trace begins, which inherits it. */
    depv_allocate(start("load", NULL, 0), WEIGHTS, WEIGHTS + BYTES, "weights", DEPV_HOLDS_DATA);

    open_rank(argv[1], 0, BUFFER);
    compute();
    depv_name_stream(COPY_STREAM, "copies");
    depv_task put = start("put", depv_stream_launch, COPY_STREAM);
    depv_record_range(put, DEPV_WRITE, BUFFER, BUFFER + BYTES);
    depv_signal_add(put, READY, 1);
    depv_record_range(start("refill", depv_stream_launch, COPY_STREAM), DEPV_WRITE, BUFFER, BUFFER + BYTES);
    depv_rendezvous(start("all_reduce", depv_stream_launch, COPY_STREAM), ALL_REDUCE, 2);
    return depv_close() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
