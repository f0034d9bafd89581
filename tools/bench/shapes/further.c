/* Shapes that were written against the search, each to get round one of its shortcuts. */
#include "shapes.h"

enum { LINE = 64, TILE = 8 };

struct window {
    uint64_t first, count;
};

static struct window window_in(uint32_t count)
{
    uint32_t first = below(count);
    return (struct window){first, 1 + below(count - first)};
}

static void read_lines(uint32_t number, uint64_t offset, struct window window)
{
    bytes(number, DEPV_READ, (offset + window.first) * LINE, window.count * LINE);
}

/* An all-gather in which the streams meet by doubling distances, and no two tasks read the same part. */
static void gathered_windows(void)
{
    uint32_t half = task_count / 2;
    for (uint32_t number = 0; number < half; number++)
        bytes(launch(number % stream_count), DEPV_WRITE, (uint64_t)number * LINE, LINE);
    for (uint32_t distance = has_fault ? 2 : 1; distance < stream_count; distance *= 2) {
        for (uint32_t stream = 0; stream < stream_count; stream++)
            depv_event_record(1 + stream, 1 + stream);
        for (uint32_t stream = 0; stream < stream_count; stream++)
            depv_stream_wait(1 + stream, 1 + (stream + distance) % stream_count);
    }
    while (tasks_made < task_count)
        read_lines(launch(below(stream_count)), 0, window_in(half));
}

/* Each stage reads any window of what the one before has made. */
static void stage_windows(void)
{
    uint64_t length = task_count / stream_count + 1;
    for (uint32_t step = 0; tasks_made < task_count; step++)
        for (uint32_t stage = 0; stage < stream_count; stage++) {
            if (stage && !has_fault)
                wait_for_stream(stage, stage - 1);
            uint32_t number = launch(stage);
            if (stage)
                read_lines(number, (stage - 1) * length, window_in(step + 1));
            bytes(number, DEPV_WRITE, (stage * length + step) * LINE, LINE);
        }
}

/* One log for all streams, which pass a token round. Each reads any window of what has reached it. */
static void ring_log(void)
{
    while (tasks_made < task_count) {
        uint32_t stream = tasks_made % stream_count, known = stream_count * stream_count;
        if (!has_fault)
            wait_for_stream(stream, (stream + 1) % stream_count);
        uint32_t number = launch(stream);
        if (number > known)
            read_lines(number, 0, window_in(number - known));
        bytes(number, DEPV_WRITE, (uint64_t)number * LINE, LINE);
    }
}

/* A [layer, time, request, width] cache. Each stream reads any window of its own request, in both layers. */
static void cache_windows(void)
{
    uint64_t times = task_count / stream_count + 1, size = 2 * times * stream_count * LINE * ELEMENT_BYTES;
    while (tasks_made < task_count) {
        uint32_t stream = tasks_made % stream_count, time = tasks_made / stream_count, number = launch(stream);
        struct window window = window_in(time + 1);
        depv_view view = {
            BUFFER, BUFFER + size, 4, {0, time, stream, 0}, {2, 1, 1, LINE}, {2, times, stream_count, LINE}};
        depv_record_view(task(number), DEPV_WRITE, &view);
        view.offset[1] = window.first;
        view.offset[2] = (stream + has_fault) % stream_count;
        view.shape[1] = window.count;
        depv_record_view(task(number), DEPV_READ, &view);
    }
}

/* Each join has every few writers, so that only all joins together stand for them. */
static void partial_joins(void)
{
    uint32_t half = task_count / 2;
    for (uint32_t number = 0; number < half; number++) {
        edge(number, half + number % stream_count);
        bytes(number, DEPV_WRITE, (uint64_t)number * LINE, LINE);
    }
    for (uint32_t number = half + stream_count; number < task_count; number++) {
        for (uint32_t join = has_fault; join < stream_count; join++)
            edge(half + join, number);
        read_lines(number, 0, window_in(half));
    }
}

/* A butterfly, in which each task reads all the inputs that have reached it. */
static void butterfly(void)
{
    uint32_t levels = 1;
    while ((levels + 2) << (levels + 1) <= task_count)
        levels++;
    uint32_t width = 1U << levels;
    for (uint32_t number = 0; number < (levels + 1) * width; number++) {
        uint32_t level = number / width, place = number % width;
        if (level == 0) {
            bytes(number, DEPV_WRITE, (uint64_t)place * LINE, LINE);
            continue;
        }
        edge(number - width, number);
        if (!has_fault || level > 1)
            edge((number - width) ^ 1U << (level - 1), number);
        read_lines(number, 0, (struct window){place >> level << level, 1U << level});
    }
}

/* A wavefront that is launched diagonal by diagonal, in which each tile reads any box above it and to its left. */
static void wavefront_boxes(void)
{
    uint32_t side = square_side(), *numbers = zeroed((size_t)side * side, sizeof *numbers);
    for (uint32_t diagonal = 0; diagonal < 2 * side - 1; diagonal++)
        for (uint32_t row = diagonal < side ? 0 : diagonal - side + 1; row < side && row <= diagonal; row++) {
            uint32_t column = diagonal - row, place = row * side + column, number = numbers[place] = tasks_made++;
            if (row && !has_fault)
                edge(numbers[place - side], number);
            if (column)
                edge(numbers[place - 1], number);
            struct window rows = window_in(row + 1), columns = window_in(column + 1);
            uint64_t size = (uint64_t)side * TILE;
            box(number, DEPV_READ,
                (struct box){size, size, rows.first * TILE, columns.first * TILE, rows.count * TILE,
                             columns.count * TILE});
            box(number, DEPV_WRITE,
                (struct box){size, size, (uint64_t)row * TILE, (uint64_t)column * TILE, TILE, TILE});
        }
    free(numbers);
}

/* Cubes of two grids in turn: each reads its own and a rim of its neighbours'. Streams own planes of cubes. */
static void cube_stencil(void)
{
    enum { STEPS = 4 };
    uint64_t side = 2;
    while (STEPS * (side + 1) * (side + 1) * (side + 1) <= task_count)
        side++;
    uint64_t size = side * TILE + 2, grid = size * size * size * ELEMENT_BYTES;
    for (uint64_t step = 0; step < STEPS; step++) {
        for (uint32_t plane = 0; plane < side; plane++)
            depv_event_record(1 + plane, 1 + plane);
        for (uint32_t plane = 1; plane < side && !has_fault; plane++) {
            depv_stream_wait(1 + plane, plane);
            depv_stream_wait(plane, 1 + plane);
        }
        for (uint64_t cube = 0; cube < side * side * side; cube++) {
            uint64_t x = cube / side / side * TILE, y = cube / side % side * TILE, z = cube % side * TILE;
            uint64_t from = BUFFER + step % 2 * grid, to = BUFFER + (1 - step % 2) * grid;
            depv_task own = task(launch((uint32_t)(x / TILE)));
            depv_record_view(
                own, DEPV_READ,
                &(depv_view){from, from + grid, 3, {x, y, z}, {TILE + 2, TILE + 2, TILE + 2}, {size, size, size}});
            depv_record_view(
                own, DEPV_WRITE,
                &(depv_view){to, to + grid, 3, {x + 1, y + 1, z + 1}, {TILE, TILE, TILE}, {size, size, size}});
        }
    }
}

/* Unordered updates of a table whose parts each have a lock. Some hold the next lock too. */
static void locked_table(void)
{
    for (uint32_t number = 0; number < task_count; number++) {
        uint32_t part = below(stream_count), parts = 1 + (number % 4 == 0);
        for (uint32_t lock = 0; lock < parts && !is_planted(number % 1000, 999); lock++)
            depv_task_holds(task(number), part + lock);
        bytes(number, DEPV_READ, (uint64_t)part * LINE, (uint64_t)parts * LINE);
        bytes(number, DEPV_WRITE, (uint64_t)part * LINE, (uint64_t)parts * LINE);
    }
}

const struct shape further_shapes[] = {
    {"gathered_windows", gathered_windows, 1000},
    {"stage_windows", stage_windows, 1000},
    {"ring_log", ring_log, 30},
    {"cache_windows", cache_windows, 1000},
    {"partial_joins", partial_joins, 8},
    {"butterfly", butterfly},
    {"wavefront_boxes", wavefront_boxes},
    {"cube_stencil", cube_stencil},
    {"locked_table", locked_table, 1000},
    {NULL},
};
