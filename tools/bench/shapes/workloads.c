/* Patterns of real programs in which each access overlaps very many others. The fault is mostly a whole kind of sync
 * that was forgotten. */
#include "shapes.h"

enum { MIB = 1 << 20, PAGE = 512, LINE = 64, TILE = 8 };

static void all_wait_for_all(void)
{
    for (uint32_t stream = 0; stream < stream_count; stream++)
        depv_event_record(1 + stream, 1 + stream);
    for (uint32_t stream = 0; stream < stream_count; stream++)
        for (uint32_t other = 0; other < stream_count; other++)
            depv_stream_wait(1 + stream, 1 + other);
}

/* Each stream runs four layers out of a pool of its own and adds to the gradient. One more stream then steps. */
static void training(void)
{
    enum { LAYERS = 4, GRADIENT = 1024 * MIB };
    while (tasks_made < task_count) {
        for (uint32_t stream = 1; stream <= stream_count; stream++) {
            if (!has_fault)
                wait_for_stream(stream, 0);
            for (uint64_t layer = 0, block = 0, size = 0; layer < LAYERS; layer++) {
                uint32_t number = launch(stream);
                bytes(number, DEPV_READ, layer * MIB, MIB);
                if (layer > 0)
                    bytes(number, DEPV_READ, block, size);
                block = ((uint64_t)stream << 32) + (uint64_t)PAGE * below(8000);
                size = (uint64_t)PAGE * (1 + below(2000));
                bytes(number, DEPV_WRITE, block, size);
            }
            bytes(tasks_made - 1, DEPV_ATOMIC, GRADIENT, LAYERS * MIB);
        }
        for (uint32_t stream = 1; stream <= stream_count; stream++)
            wait_for_stream(0, stream);
        uint32_t step = launch(0);
        bytes(step, DEPV_READ, GRADIENT, LAYERS * MIB);
        bytes(step, DEPV_WRITE, GRADIENT, LAYERS * MIB);
        bytes(step, DEPV_WRITE, 0, LAYERS * MIB);
    }
}

/* Each stream writes a row and then reads a band of columns. */
static void all_to_all(void)
{
    uint64_t width = (uint64_t)stream_count * LINE;
    for (bool writes = true; tasks_made < task_count; writes = !writes) {
        for (uint64_t stream = 0; stream < stream_count; stream++)
            box(launch((uint32_t)stream), writes ? DEPV_WRITE : DEPV_READ,
                writes ? (struct box){stream_count, width, stream, 0, 1, width}
                       : (struct box){stream_count, width, 0, stream * LINE, stream_count, LINE});
        if (!has_fault)
            all_wait_for_all();
    }
}

/* Each tile follows its left and upper neighbours. The fault is that none follows the upper one. */
static void wavefront_of(void (*read)(uint32_t number, struct box tile))
{
    uint32_t side = square_side();
    for (uint32_t number = 0; number < side * side; number++) {
        struct box tile = {side * TILE, side * TILE, number / side * TILE, number % side * TILE, TILE, TILE};
        if (tile.row && !has_fault)
            edge(number - side, number);
        if (tile.column)
            edge(number - 1, number);
        read(number, tile);
        box(number, DEPV_WRITE, tile);
    }
}

static void read_above_and_left(uint32_t number, struct box tile, uint64_t rows, uint64_t columns)
{
    uint64_t side = tile.matrix_rows;
    if (tile.row)
        box(number, DEPV_READ, (struct box){side, side, tile.row - rows, tile.column, rows, TILE});
    if (tile.column)
        box(number, DEPV_READ, (struct box){side, side, tile.row, tile.column - columns, TILE, columns});
}

static void read_halo(uint32_t number, struct box tile)
{
    read_above_and_left(number, tile, 1, 1);
}

static void read_panels(uint32_t number, struct box tile)
{
    read_above_and_left(number, tile, tile.row, tile.column);
}

static void read_corner(uint32_t number, struct box tile)
{
    box(number, DEPV_READ, (struct box){tile.matrix_rows, tile.matrix_rows, 0, 0, tile.row + TILE, tile.column + TILE});
}

static void wavefront(void)
{
    wavefront_of(read_halo);
}

static void wavefront_panels(void)
{
    wavefront_of(read_panels);
}

static void wavefront_corner(void)
{
    wavefront_of(read_corner);
}

/* Each stream appends to its own column of a cache and reads all of it. The fault is to read the next column. */
static void column_cache(void)
{
    uint64_t rows = task_count / stream_count / 2 + 1, width = (uint64_t)stream_count * LINE;
    for (uint64_t row = 0; tasks_made < task_count; row++)
        for (uint32_t stream = 0; stream < stream_count; stream++) {
            uint64_t read = (stream + has_fault) % stream_count;
            box(launch(stream), DEPV_WRITE, (struct box){rows, width, row, (uint64_t)stream * LINE, 1, LINE});
            box(launch(stream), DEPV_READ, (struct box){rows, width, 0, read * LINE, row + 1, LINE});
        }
}

/* The streams share a workspace by columns, and its shape changes with each step. */
static void changing_columns(void)
{
    while (tasks_made < task_count) {
        uint64_t columns = 1 + below(512), rows = 2 + below(512);
        for (uint32_t stream = 0; stream < stream_count; stream++) {
            struct box own = {rows, stream_count * columns, 0, stream * columns, rows, columns};
            box(launch(stream), DEPV_WRITE, own);
            box(launch(stream), DEPV_READ, own);
        }
        if (!has_fault)
            depv_device_sync();
    }
}

/* Even columns are written in every row and odd ones in every other, with no order at all. */
static void two_pitches(void)
{
    for (uint32_t column = 0; column + 1 < task_count; column += 2) {
        box(column, DEPV_WRITE, (struct box){64, task_count, 0, column, 64, 1});
        depv_record_strided(task(column + 1), DEPV_WRITE, BUFFER + (uint64_t)(column + !has_fault) * ELEMENT_BYTES,
                            ELEMENT_BYTES, (uint64_t)task_count * 2 * ELEMENT_BYTES, 32);
    }
}

/* The streams' logs take turns in one arena, and each task reads all of its own. The fault is to read the next. */
static void interleaved_logs(void)
{
    while (tasks_made < task_count) {
        uint32_t stream = tasks_made % stream_count, number = launch(stream);
        bytes(number, DEPV_WRITE, (uint64_t)number * LINE, LINE);
        if (number >= stream_count)
            depv_record_strided(task(number), DEPV_READ, BUFFER + (uint64_t)(stream + has_fault) * LINE, LINE,
                                (uint64_t)stream_count * LINE, number / stream_count);
    }
}

/* Each stage reads all that the one before has made so far. */
static void stages(void)
{
    uint64_t length = task_count / stream_count + 1;
    for (uint64_t step = 0; tasks_made < task_count; step++)
        for (uint32_t stage = 0; stage < stream_count; stage++) {
            if (stage && !has_fault)
                wait_for_stream(stage, stage - 1);
            uint32_t number = launch(stage);
            if (stage)
                bytes(number, DEPV_READ, (stage - 1) * length * LINE, (step + 1) * LINE);
            bytes(number, DEPV_WRITE, (stage * length + step) * LINE, LINE);
        }
}

static void follow_previous(uint32_t number)
{
    if (number && !has_fault)
        edge(number - 1, number);
}

/* Its fault gives warnings alone. */
static void scatter(void)
{
    for (uint32_t number = 0; number < task_count; number++) {
        follow_previous(number);
        if (number % 2)
            depv_record_unknown_range(task(number), DEPV_WRITE, BUFFER, BUFFER + 1024 * MIB);
        else
            bytes(number, DEPV_READ, (uint64_t)number * 256, 256);
    }
}

static void parts_and_whole(void)
{
    for (uint32_t number = 0; number < task_count; number++) {
        follow_previous(number);
        if (number % 2)
            bytes(number, DEPV_READ, 0, (uint64_t)task_count * LINE);
        else
            bytes(number, DEPV_WRITE, (uint64_t)number * LINE, LINE);
    }
}

/* The streams take blocks from one pool, and each task waits for the one before. */
static void shared_pool(void)
{
    for (uint32_t previous = 0, stream; tasks_made < task_count; previous = stream) {
        stream = below(stream_count);
        if (!has_fault)
            wait_for_stream(stream, previous);
        uint32_t number = launch(stream);
        bytes(number, DEPV_READ, (uint64_t)PAGE * below(8000), (uint64_t)PAGE * (1 + below(500)));
        bytes(number, DEPV_WRITE, (uint64_t)PAGE * below(8000), (uint64_t)PAGE * (1 + below(500)));
    }
}

/* The streams add to bins, and now and then one more stream reads them all. */
static void histogram(void)
{
    while (tasks_made < task_count) {
        uint32_t stream = below(stream_count + 1);
        if (stream) {
            bytes(launch(stream), DEPV_ATOMIC, (uint64_t)ELEMENT_BYTES * below(MIB), ELEMENT_BYTES);
            continue;
        }
        if (!has_fault)
            depv_device_sync();
        bytes(launch(0), DEPV_READ, 0, ELEMENT_BYTES * MIB);
        if (!has_fault)
            depv_device_sync();
    }
}

/* Every atomic leads to two joins. Each reader follows one of them, and one task that all share. */
static void joins_and_a_share(void)
{
    uint32_t join = task_count / 2;
    for (uint32_t number = 0; number < join; number++) {
        edge(number, join);
        if (!has_fault)
            edge(number, join + 1);
        bytes(number, DEPV_ATOMIC, 0, LINE);
    }
    for (uint32_t number = join + 3; number < task_count; number++) {
        edge(join + number % 2, number);
        edge(join + 2, number);
        bytes(number, DEPV_READ, 0, LINE);
    }
}

static void all_gather(void)
{
    uint32_t half = task_count / 2;
    for (uint32_t number = 0; number < half; number++)
        bytes(launch(number % stream_count), DEPV_WRITE, (uint64_t)number * 256, 256);
    if (!has_fault)
        all_wait_for_all();
    while (tasks_made < task_count)
        bytes(launch(tasks_made % stream_count), DEPV_READ, 0, (uint64_t)half * 256);
}

const struct shape workload_shapes[] = {
    {"training", training, 1000},
    {"all_to_all", all_to_all, 100}, /* its waits grow as the square of that */
    {"wavefront", wavefront},
    {"wavefront_panels", wavefront_panels},
    {"wavefront_corner", wavefront_corner},
    {"column_cache", column_cache, 1000},
    {"changing_columns", changing_columns, 1000},
    {"two_pitches", two_pitches},
    {"interleaved_logs", interleaved_logs, 1000},
    {"stages", stages, 1000},
    {"scatter", scatter},
    {"parts_and_whole", parts_and_whole},
    {"shared_pool", shared_pool, 1000},
    {"histogram", histogram, 1000},
    {"joins_and_a_share", joins_and_a_share},
    {"all_gather", all_gather, 1000},
    {NULL},
};
