/*
 * Times the recorder on the workload of ofstream_writer.cc, or on another call. Prints wall nanoseconds per row, with
 * depv_open() and depv_close() included. With `off` for the directory, verify mode is off.
 */
#include <depverify/depverify.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 256, STREAMS = 8, NAMED_RANGES = 1024, EXIT_USAGE = 2 };

#define BUFFER_ADDRESS UINT64_C(0x7f0000000000)
#define BUFFER_BYTES UINT64_C(16384)

struct worker {
    pthread_t thread;
    uint32_t first_row;
    uint32_t rows;
    uint32_t step;
    uint32_t cell_count;
    uint32_t *cells;
};

static depv_task task_of(uint32_t row)
{
    return (depv_task){row / 65536, row / 64 % 1024, row % 64, 0};
}

/* Threads do not wait for each other, so stream order must not cross batches. */
static depv_task launched_task_of(uint32_t row)
{
    return (depv_task){0, row / 64, row % 64, 0};
}

static depv_access access_of(uint32_t row)
{
    return row % 2 ? DEPV_READ : DEPV_WRITE;
}

static int32_t slot_of(uint32_t row)
{
    return (int32_t)(row % 16);
}

static uint64_t buffer_of(uint32_t row)
{
    return BUFFER_ADDRESS + row % NAMED_RANGES * BUFFER_BYTES;
}

static inline void cells(const struct worker *worker, uint32_t row)
{
    for (uint32_t i = 0; i < worker->cell_count; i++)
        worker->cells[i] = row % 4096 + i;
    depv_record_cells(task_of(row), access_of(row), slot_of(row), worker->cells, worker->cell_count);
}

static inline void region(const struct worker *worker, uint32_t row)
{
    static const depv_grid grid = {2, {512, 32768}, {32, 32}};
    const uint64_t offset[] = {row % 8 * 32, row % 256 * 32}, shape[] = {32, worker->cell_count * 32};
    depv_record_region(task_of(row), access_of(row), slot_of(row), &grid, offset, shape);
}

static inline void edge(uint32_t row)
{
    depv_record_edge(task_of(row - row % 64), task_of(row), DEPV_EDGE_PARTIAL, slot_of(row));
}

static inline void range(uint32_t row)
{
    depv_record_range(task_of(row), access_of(row), buffer_of(row), buffer_of(row) + BUFFER_BYTES);
}

static inline void named_range(uint32_t row)
{
    if (row < NAMED_RANGES)
        depv_name_range(buffer_of(row), buffer_of(row) + BUFFER_BYTES, "activations");
    range(row);
}

static inline void strided(uint32_t row)
{
    depv_record_strided(task_of(row), access_of(row), buffer_of(row), 64, 256, 64);
}

static inline void view(uint32_t row)
{
    if (!depv_enabled())
        return;
    depv_view box = {buffer_of(row), buffer_of(row) + BUFFER_BYTES, 2, {row % 2 * 32, 0}, {32, 64}, {64, 64}};
    depv_record_view(task_of(row), access_of(row), &box);
}

static inline void label(uint32_t row)
{
    DEPV_LABEL_TASK(task_of(row), "qk_matmul");
}

static inline void allocation(uint32_t row)
{
    depv_name_range(buffer_of(row), buffer_of(row) + BUFFER_BYTES, "activations");
    depv_retire_range(buffer_of(row + NAMED_RANGES / 2));
}

static inline void launch(uint32_t row)
{
    depv_stream_launch(row % STREAMS, launched_task_of(row));
}

static inline void event(uint32_t row)
{
    launch(row);
    depv_event_record(row % STREAMS, row % STREAMS);
    depv_stream_wait((row + 1) % STREAMS, row % STREAMS);
}

static inline void stream_sync(uint32_t row)
{
    launch(row);
    depv_stream_sync(row % STREAMS);
}

static inline void device_sync(uint32_t row)
{
    launch(row);
    depv_device_sync();
}

static inline void handoff(uint32_t row)
{
    depv_handoff_receive(0);
    stream_sync(row);
    depv_handoff_send(0);
}

static inline void all_to_all(uint32_t row)
{
    uint32_t stream = row % STREAMS;
    if (stream == 0)
        for (uint32_t each = 0; each < STREAMS; each++)
            depv_event_record(each, each);
    for (uint32_t other = 0; other < STREAMS; other++)
        if (other != stream)
            depv_stream_wait(stream, other);
    launch(row);
}

static inline void next_task(uint32_t row)
{
    depv_next_task((int32_t)row);
}

static inline void host_task(uint32_t row)
{
    depv_host_task(launched_task_of(row));
}

static inline void early_launch(uint32_t row)
{
    depv_stream_launch_early(row % STREAMS, launched_task_of(row));
}

static inline void name_stream(uint32_t row)
{
    depv_name_stream(row % STREAMS, row / STREAMS % 2 ? "compute" : "copies");
}

static inline void some_range(uint32_t row)
{
    depv_record_range(task_of(row), DEPV_WRITE_SOME, buffer_of(row), buffer_of(row) + BUFFER_BYTES);
}

static inline void tensor(uint32_t row)
{
    static const uint64_t shape[] = {4, 32, 16};
    static const int64_t strides[] = {1024, 1, 64};
    depv_record_tensor(task_of(row), access_of(row), buffer_of(row), 4, 3, shape, strides);
}

/* Each round is one of the two calls. */
static inline void allocate_or_free(uint32_t row)
{
    uint64_t begin = buffer_of(row / 2 + row % 2 * NAMED_RANGES / 2);
    if (row % 2)
        depv_free(task_of(row), begin);
    else
        depv_allocate(task_of(row), begin, begin + BUFFER_BYTES, "activations", 0);
}

static inline void uses(uint32_t row)
{
    static _Thread_local uint64_t allocation;
    if (!allocation)
        allocation = depv_allocate(task_of(row), BUFFER_ADDRESS, BUFFER_ADDRESS + BUFFER_BYTES, "activations", 0);
    depv_task_uses(task_of(row), allocation);
}

static inline void signal_add(uint32_t row)
{
    depv_signal_add(task_of(row), buffer_of(row), 1);
}

static inline void signal_raise(uint32_t row)
{
    depv_signal_raise(task_of(row), buffer_of(row), row);
}

static inline void signal_wait(uint32_t row)
{
    depv_signal_wait(task_of(row), buffer_of(row), row);
}

static inline void flag(uint32_t row)
{
    if (row % 2)
        depv_flag_take(task_of(row), buffer_of(row / 2));
    else
        depv_flag_set(task_of(row), buffer_of(row / 2));
}

static inline void rendezvous(uint32_t row)
{
    depv_rendezvous(task_of(row), row / STREAMS, STREAMS);
}

static inline void holds(uint32_t row)
{
    depv_task_holds(task_of(row), buffer_of(row));
}

static inline void gap(uint32_t row)
{
    depv_record_gap(row % 2 ? DEPV_GAP_ORDER : DEPV_GAP_ACCESSES, "a library's kernels were not seen");
}

static inline void share(uint32_t row)
{
    if (row % 2)
        depv_share_signal(row, buffer_of(row));
    else
        depv_share_range(row, buffer_of(row), buffer_of(row) + BUFFER_BYTES);
}

static const depv_doubt doubt = {"only a callback orders them", "wait for the first command's event"};

static inline void uncertain_edge(uint32_t row)
{
    depv_record_uncertain_edge(task_of(row - row % 64), task_of(row), &doubt);
}

static inline void uncertain_range(uint32_t row)
{
    depv_record_uncertain_range(task_of(row), access_of(row), buffer_of(row), buffer_of(row) + BUFFER_BYTES, &doubt);
}

static inline void operand(uint32_t row)
{
    depv_name_operand(task_of(row), access_of(row), buffer_of(row), buffer_of(row) + BUFFER_BYTES, "argument 2 (out)");
}

static inline void frame(uint32_t row)
{
    depv_locate_function((int32_t)(row % NAMED_RANGES), 0, "/usr/lib/x86_64-linux-gnu/libclblast.so.1", row);
}

static inline void table(uint32_t row)
{
    static const char *const columns[] = {"row", "name", "address"};
    static const depv_table own = {"own.csv", columns, 3};
    const depv_field fields[] = {{DEPV_FIELD_UINT, .uint_value = row},
                                 {DEPV_FIELD_TEXT, .text = "conv1"},
                                 {DEPV_FIELD_HEX, .uint_value = buffer_of(row)}};
    depv_record_row(&own, fields);
}

/* clang-format off */
#define MODES(X) \
    X(cells, &worker, row) X(region, &worker, row) X(edge, row) X(range, row) X(named_range, row) \
    X(strided, row) X(view, row) X(label, row) X(allocation, row) X(launch, row) X(event, row) X(stream_sync, row) \
    X(device_sync, row) X(handoff, row) X(all_to_all, row) X(table, row) X(next_task, row) X(host_task, row) \
    X(early_launch, row) X(name_stream, row) X(some_range, row) X(tensor, row) X(allocate_or_free, row) X(uses, row) \
    X(signal_add, row) X(signal_raise, row) X(signal_wait, row) X(flag, row) X(rendezvous, row) X(holds, row) \
    X(gap, row) X(share, row) X(uncertain_edge, row) X(uncertain_range, row) X(operand, row) X(frame, row)
/* clang-format on */

/* A loop per mode, since a call through a pointer would cost more than the off state does. */
#define DEFINE_LOOP(mode, ...)                                                       \
    static void *loop_##mode(void *argument)                                         \
    {                                                                                \
        const struct worker worker = *(struct worker *)argument;                     \
        for (uint32_t row = worker.first_row; row < worker.rows; row += worker.step) \
            mode(__VA_ARGS__);                                                       \
        return NULL;                                                                 \
    }
MODES(DEFINE_LOOP)

#define MODE_ENTRY(mode, ...) {#mode, loop_##mode},
static const struct mode {
    const char *name;
    void *(*loop)(void *);
} modes[] = {MODES(MODE_ENTRY){NULL, NULL}};

static int usage(const char *program)
{
    fprintf(stderr, "usage: %s DIR ROWS THREADS CELLS [MODE]\nmodes:", program);
    for (const struct mode *mode = modes; mode->name; mode++)
        fprintf(stderr, " %s", mode->name);
    fputc('\n', stderr);
    return EXIT_USAGE;
}

static double now_in_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void run_workers(const struct mode *mode, uint32_t rows, uint32_t threads, uint32_t cell_count)
{
    enum { CACHE_LINE = 128 };
    static struct worker workers[MAX_THREADS];
    for (uint32_t t = 0; t < threads; t++) {
        workers[t] = (struct worker){.first_row = t, .rows = rows, .step = threads, .cell_count = cell_count};
        workers[t].cells = calloc(cell_count * sizeof(uint32_t) + CACHE_LINE, 1);
        if (!workers[t].cells || pthread_create(&workers[t].thread, NULL, mode->loop, &workers[t]) != 0)
            abort();
    }
    for (uint32_t t = 0; t < threads; t++) {
        pthread_join(workers[t].thread, NULL);
        free(workers[t].cells);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6)
        return usage(argv[0]);
    uint32_t rows = (uint32_t)strtoul(argv[2], NULL, 10), threads = (uint32_t)strtoul(argv[3], NULL, 10);
    const struct mode *mode = modes;
    while (argc == 6 && mode->name && strcmp(mode->name, argv[5]) != 0)
        mode++;
    if (!mode->name || rows < 1 || rows > UINT32_MAX - MAX_THREADS || threads < 1 || threads > MAX_THREADS)
        return usage(argv[0]);

    double start = now_in_nanoseconds();
    int error = !strcmp(argv[1], "off") ? depv_close() : depv_open(argv[1]);
    if (!error) {
        run_workers(mode, rows, threads, (uint32_t)strtoul(argv[4], NULL, 10));
        error = depv_close();
    }
    if (error) {
        fprintf(stderr, "%s: %s\n", argv[1], strerror(error));
        return EXIT_FAILURE;
    }
    printf("%.2f\n", (now_in_nanoseconds() - start) / rows);
    return EXIT_SUCCESS;
}
