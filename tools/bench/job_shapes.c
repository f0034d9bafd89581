/*
 * Records a job for the benchmark: each rank runs a chain of kernels on its own buffers, and every 20th task is a
 * collective. Before one, a rank fills its shared buffer, and after it reads its neighbour's.
 */
#include <depverify/depverify.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PERIOD = 20, STREAM = 1, BYTES = 4096, OWN_BUFFERS = 8, OWN = 0x100000, SENT = 0x200000, RECEIVED = 0x300000 };
enum { KERNEL, FILL, COLLECTIVE, GATHER };

static void touch(depv_task task, depv_access access, uint64_t base, uint64_t index)
{
    depv_record_range(task, access, base + index * BYTES, base + (index + 1) * BYTES);
}

/* The two halves of a shared buffer are used in turn, so one collective a round is enough. */
static void record_task(uint32_t number, uint32_t ranks, bool skips_collective)
{
    uint32_t step = number % PERIOD, round = number / PERIOD;
    int32_t function = step == PERIOD - 3   ? FILL
                       : step == PERIOD - 2 ? COLLECTIVE
                       : step == PERIOD - 1 ? GATHER
                                            : KERNEL;
    depv_task task = depv_next_task(function);
    depv_stream_launch(STREAM, task);
    touch(task, DEPV_READ, function == GATHER ? RECEIVED : OWN, function == GATHER ? round % 2 : number % OWN_BUFFERS);
    touch(task, DEPV_WRITE, function == FILL ? SENT : OWN, function == FILL ? round % 2 : (number + 1) % OWN_BUFFERS);
    if (function == COLLECTIVE && !skips_collective)
        depv_rendezvous(task, round, ranks);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: %s RANKS TASKS_OF_EACH clean|fault NEW_DIR\n", argv[0]);
        return EXIT_FAILURE;
    }
    uint32_t ranks = (uint32_t)strtoul(argv[1], NULL, 10), tasks = (uint32_t)strtoul(argv[2], NULL, 10);
    bool has_fault = strcmp(argv[3], "fault") == 0;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/rank%u", argv[4], rank);
        if (depv_open(path) != 0)
            return EXIT_FAILURE;
        depv_join_job("ring", rank, ranks);
        depv_share_range(rank, SENT, SENT + 2 * BYTES);
        depv_share_range((rank + 1) % ranks, RECEIVED, RECEIVED + 2 * BYTES);
        for (uint32_t number = 0; number < tasks; number++)
            record_task(number, ranks, has_fault && number / PERIOD == tasks / PERIOD / 2);
        if (depv_close() != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
