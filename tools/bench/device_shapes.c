/* Records one of the shapes with lifetimes, signals or ranks, clean or faulty. */
#include "shapes/shapes.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TILE = 4096, DEPTH = 4, FAN_IN = 4, WIDTH = 1000, TASKS_PER_COLLECTIVE = 20 };

/* In a job, `task_count` is that of each rank and `stream_count` the ranks. */
uint32_t task_count, stream_count, tasks_made;
bool has_fault;
static uint32_t rank;

static void tile(uint32_t number, depv_access access, uint64_t place)
{
    bytes(number, access, place * TILE, TILE);
}

/* True once, half way through. */
static bool is_time_for_fault(void)
{
    static bool was;
    bool is = has_fault && !was && tasks_made >= task_count / 2;
    was |= is;
    return is;
}

/* Each layer allocates its output from a caching allocator and frees its input. Now and then a copy reads one too. */
static void training(void)
{
    enum { BLOCKS = 64, COPY_EVERY = 16 };
    for (uint32_t layer = 0; tasks_made < task_count; layer++) {
        uint64_t output = layer % BLOCKS, input = (layer + BLOCKS - 1) % BLOCKS;
        if (layer % COPY_EVERY == 1) {
            wait_for_stream(1, 0);
            tile(launch(1), DEPV_READ, input);
            if (!is_time_for_fault())
                wait_for_stream(0, 1);
        }
        uint32_t kernel = launch(0);
        depv_allocate(task(kernel), BUFFER + output * TILE, BUFFER + (output + 1) * TILE, "activations", 0);
        tile(kernel, DEPV_WRITE, output);
        if (layer > 0) {
            tile(kernel, DEPV_READ, input);
            depv_free(task(kernel), BUFFER + input * TILE);
        }
    }
}

/* Each stage takes from the queue before it and fills the next. Two counters guard each queue. */
static void ring(void)
{
    for (uint64_t turn = 0; tasks_made < task_count; turn++)
        for (uint32_t stage = 0; stage < stream_count; stage++) {
            uint64_t from = (stage + stream_count - 1) % stream_count, lag = stage == 0;
            uint32_t number = launch(stage);
            if (turn >= lag) {
                depv_signal_wait(task(number), 2 * from, turn - lag + !is_time_for_fault());
                tile(number, DEPV_READ, from * DEPTH + (turn - lag) % DEPTH);
                depv_signal_add(task(number), 2 * from + 1, 1);
            }
            if (turn >= DEPTH)
                depv_signal_wait(task(number), 2 * (uint64_t)stage + 1, turn - DEPTH + 1);
            tile(number, DEPV_WRITE, (uint64_t)stage * DEPTH + turn % DEPTH);
            depv_signal_add(task(number), 2 * (uint64_t)stage, 1);
        }
}

/* Producers share one counter and consumers another, so only the round trip says who met a wait. */
static void crews(void)
{
    uint64_t crew = ((uint64_t)stream_count + 1) / 2;
    for (uint64_t turn = 0; crew > 0 && tasks_made < task_count; turn++)
        for (uint32_t stream = 0; stream < 2 * crew; stream++) {
            bool consumes = stream >= crew;
            uint32_t number = launch(stream);
            depv_signal_wait(task(number), !consumes, (turn + consumes) * crew - (consumes && is_time_for_fault()));
            tile(number, consumes ? DEPV_READ : DEPV_WRITE, (stream + consumes * turn) % crew);
            depv_signal_add(task(number), consumes, 1);
        }
}

/* Layers of tasks on no stream. FAN_IN tasks write the parts of a tile, and the next layer's wait on its counter. */
static void add_layer(uint64_t layer, uint64_t step, uint64_t shortfall)
{
    enum { TILES = WIDTH / FAN_IN };
    for (uint64_t column = 0; column < WIDTH; column++) {
        uint32_t number = tasks_made++;
        uint64_t output = layer * TILES + column / FAN_IN, input = (layer - 1) * TILES + column % TILES;
        if (layer > 0) {
            depv_signal_wait(task(number), input, (step + 1) * FAN_IN - (shortfall ? shortfall : is_time_for_fault()));
            bytes(number, DEPV_READ, input * FAN_IN * TILE, (uint64_t)FAN_IN * TILE);
        } else {
            depv_signal_wait(task(number), UINT32_MAX, step * WIDTH);
        }
        tile(number, DEPV_WRITE, layer * WIDTH + column);
        depv_signal_add(task(number), output, 1);
    }
}

static void megakernel(void)
{
    for (uint64_t layer = 0; tasks_made < task_count; layer++)
        add_layer(layer, 0, 0);
}

static void every_wait_low(void)
{
    for (uint64_t layer = 0; tasks_made < task_count; layer++)
        add_layer(layer, 0, has_fault);
}

/* A megakernel that runs step after step, and never resets its counters. */
static void decoding(void)
{
    enum { LAYERS = 10 };
    for (uint64_t step = 0; tasks_made < task_count; step++) {
        for (uint64_t layer = 0; layer < LAYERS; layer++)
            add_layer(layer, step, 0);
        for (uint32_t last = tasks_made - WIDTH; last < tasks_made; last++)
            depv_signal_add(task(last), UINT32_MAX, 1);
    }
}

/* The first of several workers to finish wakes the reader, whose data was written before any of them started. */
static void first_to_finish(void)
{
    for (uint64_t turn = 0; tasks_made < task_count; turn++) {
        tile(launch(0), DEPV_WRITE, turn);
        for (uint32_t worker = 2; worker < stream_count; worker++) {
            if (!is_time_for_fault())
                wait_for_stream(worker, 0);
            depv_signal_add(task(launch(worker)), turn, 1);
        }
        uint32_t reader = launch(1);
        depv_signal_wait(task(reader), turn, 1);
        tile(reader, DEPV_READ, turn);
    }
}

/* Pipes of a core hand two buffers back and forth. */
static void flags(void)
{
    for (uint64_t turn = 0; tasks_made < task_count; turn++) {
        uint64_t buffer = turn % 2;
        uint32_t copy = launch(0), compute = launch(1);
        if (turn >= 2 && !is_time_for_fault())
            depv_flag_take(task(copy), 2 + buffer);
        tile(copy, DEPV_WRITE, buffer);
        depv_flag_set(task(copy), buffer);
        depv_flag_take(task(compute), buffer);
        tile(compute, DEPV_READ, buffer);
        depv_flag_set(task(compute), 2 + buffer);
    }
}

/* Between two meetings each rank fills its part of one window, and reads its neighbour's part of the other. */
static void exchange(void (*meet)(uint32_t number, uint64_t round))
{
    uint64_t ranks = stream_count;
    depv_share_range(1, BUFFER, BUFFER + 2 * ranks * TILE);
    for (uint64_t round = 0; tasks_made < task_count; round++) {
        uint64_t read_from = round + !(rank == 1 && is_time_for_fault());
        for (uint64_t i = 1; i < TASKS_PER_COLLECTIVE; i++) {
            uint32_t number = launch(0);
            tile(number, DEPV_READ, i == 1 ? read_from % 2 * ranks + (rank + 1) % ranks : 2 * ranks + i - 1);
            tile(number, DEPV_WRITE, i + 1 == TASKS_PER_COLLECTIVE ? round % 2 * ranks + rank : 2 * ranks + i);
        }
        meet(launch(0), round);
    }
}

static void meet_in_rendezvous(uint32_t number, uint64_t round)
{
    depv_rendezvous(task(number), round, stream_count);
}

static void meet_on_counter(uint32_t number, uint64_t round)
{
    depv_signal_add(task(number - 1), 1, 1);
    depv_signal_wait(task(number), 1, (round + 1) * stream_count);
}

/* The faulty rank takes two of them the other way round. */
static void meet_out_of_turn(uint32_t number, uint64_t round)
{
    meet_in_rendezvous(number, round ^ (has_fault && rank == 0 && round / 2 == 1));
}

static void collectives(void)
{
    exchange(meet_in_rendezvous);
}

static void counter_barriers(void)
{
    depv_share_signal(1, 1);
    exchange(meet_on_counter);
}

static void swapped_collectives(void)
{
    exchange(meet_out_of_turn);
}

static const struct {
    const char *name;
    void (*record)(void);
    bool is_job;
} shapes[] = {{"training", training},
              {"ring", ring},
              {"megakernel", megakernel},
              {"crews", crews},
              {"decoding", decoding},
              {"every_wait_low", every_wait_low},
              {"first_to_finish", first_to_finish},
              {"flags", flags},
              {"collectives", collectives, true},
              {"counter_barriers", counter_barriers, true},
              {"swapped_collectives", swapped_collectives, true}};

static int record_rank(size_t shape, const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, shapes[shape].is_job ? "%s/rank%u" : "%s", folder, rank);
    if (depv_open(path) != 0)
        return EXIT_FAILURE;
    if (shapes[shape].is_job)
        depv_join_job(shapes[shape].name, rank, stream_count);
    shapes[shape].record();
    return depv_close() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int record(size_t shape, char **argv)
{
    task_count = (uint32_t)strtoul(argv[2], NULL, 10);
    has_fault = strcmp(argv[3], "fault") == 0;
    stream_count = (uint32_t)strtoul(argv[5], NULL, 10);
    int status = stream_count < 3;
    for (rank = 0; status == 0 && rank < (shapes[shape].is_job ? stream_count : 1); rank++) {
        pid_t child = fork();
        if (child == 0)
            exit(record_rank(shape, argv[4]));
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return EXIT_FAILURE;
    }
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        if (argc == 1)
            printf("%s %s\n", shapes[i].is_job ? "job" : "process", shapes[i].name);
        else if (argc == 6 && strcmp(argv[1], shapes[i].name) == 0)
            return record(i, argv);
    if (argc > 1)
        fprintf(stderr,
                "usage: %s [SHAPE TASKS clean|fault NEW_DIR STREAMS_OR_RANKS]\n"
                "Without arguments, lists the shapes.\n",
                argv[0]);
    return argc > 1 ? EXIT_FAILURE : EXIT_SUCCESS;
}
