/* Graphs whose order is hard to follow. Each has one fault to plant. */
#include "shapes.h"

enum { STREAMS = 8 };

static void touch(uint32_t number, depv_access access, uint32_t cell)
{
    depv_record_cells(task(number), access, 0, &cell, 1);
}

/* Now and then a stream waits for its neighbour, so a read from far back is ordered only through many others. */
static void far_reads(void)
{
    enum { FAR = 2000, WAIT_EVERY = 9 };
    for (uint32_t i = 0; i < task_count; i++) {
        if (i % WAIT_EVERY == 0) {
            depv_event_record(1, (i + 1) % STREAMS);
            depv_stream_wait(i % STREAMS, 1);
        }
        depv_stream_launch(i % STREAMS, task(i));
        if (i > FAR)
            touch(i, DEPV_READ, is_planted(i, task_count / 2) ? i - 1 : below(i - FAR));
        touch(i, DEPV_WRITE, i);
    }
}

/* The streams never meet, and each reads only its own past. */
static void many_streams(void)
{
    enum { COUNT = 500 };
    for (uint32_t i = 0; i < task_count; i++) {
        depv_stream_launch(i % COUNT, task(i));
        if (i > COUNT)
            touch(i, DEPV_READ, i - COUNT * (1 + below(i / COUNT)) + is_planted(i, task_count / 2));
        touch(i, DEPV_WRITE, i);
    }
}

static void fork_join(void)
{
    uint32_t half = task_count / 2;
    for (uint32_t fork = 0; fork < 2 * half; fork += half) {
        touch(fork, DEPV_WRITE, 0);
        for (uint32_t i = fork + 1; i < fork + half; i++) {
            edge(fork, i);
            touch(i, DEPV_READ, 0);
            if (!is_planted(i, half / 2))
                edge(i, fork + half);
        }
    }
    touch(2 * half, DEPV_WRITE, 0);
}

static void atomics_join(void)
{
    uint32_t join = task_count / 2;
    for (uint32_t i = 0; i < task_count; i++) {
        if (i < join && !is_planted(i, join / 2))
            edge(i, join);
        if (i > join)
            edge(join, i);
        if (i != join)
            touch(i, i < join ? DEPV_ATOMIC : DEPV_READ, 0);
    }
}

/* Every atomic leads to two joins, and each reader follows only one of them. */
static void two_joins(void)
{
    uint32_t join = task_count / 2;
    for (uint32_t i = 0; i < task_count; i++) {
        for (uint32_t side = 0; side < 2 && i < join; side++)
            edge(i, join + side);
        if (i > join + 1)
            edge(is_planted(i, task_count - 1) ? 0 : join + i % 2, i);
        if (i < join || i > join + 1)
            touch(i, i < join ? DEPV_ATOMIC : DEPV_READ, 0);
    }
}

/* Many unrelated copies of atomics_join, numbered in turn, so that no one path passes more than one join. */
static void pipelines(void)
{
    enum { COUNT = 200 };
    uint32_t middle = task_count / COUNT / 2;
    for (uint32_t i = 0; i < task_count; i++) {
        uint32_t step = i / COUNT, join = middle * COUNT + i % COUNT;
        if (step != middle && !is_planted(i, 0))
            edge(step < middle ? i : join, step < middle ? join : i);
        if (step != middle)
            touch(i, step < middle ? DEPV_ATOMIC : DEPV_READ, i % COUNT);
    }
}

/* Every stream waits for every other, so no one task joins them. The fault is one wait that is left out. */
static void cross_waits(bool may_have_fault)
{
    for (uint64_t stream = 0; stream < STREAMS; stream++)
        depv_event_record(stream, stream);
    for (uint64_t stream = 0; stream < STREAMS; stream++)
        for (uint64_t other = 0; other < STREAMS; other++)
            if (other != stream && !(may_have_fault && has_fault && stream == 5 && other == 3))
                depv_stream_wait(stream, other);
}

static void atomics_streams(void)
{
    for (uint32_t i = 0; i < task_count; i++) {
        if (i == task_count / 2)
            cross_waits(true);
        depv_stream_launch(i % STREAMS, task(i));
        touch(i, i < task_count / 2 ? DEPV_ATOMIC : DEPV_READ, 0);
    }
}

/* Each task follows two of the layer before, and reads from an ancestor: mostly a near one, sometimes a far one. */
static void layers_of(uint32_t width)
{
    if (width == 0)
        return;
    uint32_t(*parents)[2] = zeroed(task_count, sizeof *parents);
    for (uint32_t i = 0; i < task_count; i++) {
        for (int side = 0; side < 2 && i >= width; side++) {
            parents[i][side] = (i / width - 1) * width + below(width);
            edge(parents[i][side], i);
        }
        uint32_t ancestor = i;
        for (uint32_t steps = 2 + below(below(16) ? 6 : 200); steps > 0 && ancestor >= width; steps--)
            ancestor = parents[ancestor][below(2)];
        if (ancestor != i)
            touch(i, DEPV_READ, is_planted(i, task_count - 1) ? i - 1 : ancestor);
        touch(i, DEPV_WRITE, i);
    }
    free(parents);
}

static void layered(void)
{
    layers_of(1000);
}

static void layered_wide(void)
{
    layers_of(task_count < 50 ? 1 : task_count / 50);
}

/* Unordered updates of one cell are clean if they are atomic, and otherwise a fault in every task. */
static void one_cell(void)
{
    for (uint32_t i = 0; i < task_count; i++)
        touch(i, has_fault ? DEPV_WRITE : DEPV_ATOMIC, 0);
}

/* One square buffer is written in tiles, read in rows and written in columns: each phase meets all of the next. */
static void three_layouts(void (*order)(uint32_t number, uint32_t phase_size))
{
    uint64_t across = 1;
    while (3 * (across + 1) * (across + 1) <= task_count)
        across++;
    uint32_t side = (uint32_t)(across * across);
    for (uint32_t i = 0; i < 3 * side; i++) {
        uint64_t k = i % side;
        order(i, side);
        if (i < side)
            box(i, DEPV_WRITE, (struct box){side, side, k / across * across, k % across * across, across, across});
        else if (i < 2 * side)
            box(i, DEPV_READ, (struct box){side, side, k, 0, 1, side});
        else
            box(i, DEPV_WRITE, (struct box){side, side, 0, k, side, 1});
    }
}

static void order_by_joins(uint32_t number, uint32_t phase_size)
{
    uint32_t phase = number / phase_size, first_join = 3 * phase_size;
    if (phase > 0)
        edge(first_join + phase - 1, number);
    if (!is_planted(number, phase_size / 2))
        edge(number, first_join + phase);
}

/* Here the fault is that the first join is left out altogether. */
static void order_by_device_syncs(uint32_t number, uint32_t phase_size)
{
    if (number > 0 && number % phase_size == 0 && !is_planted(number, phase_size))
        depv_device_sync();
    depv_stream_launch(number % STREAMS, task(number));
}

static void order_by_streams(uint32_t number, uint32_t phase_size)
{
    if (number > 0 && number % phase_size == 0)
        cross_waits(number > phase_size);
    depv_stream_launch(number % STREAMS, task(number));
}

static void tiles(void)
{
    three_layouts(order_by_joins);
}

static void tiles_syncs(void)
{
    three_layouts(order_by_device_syncs);
}

static void tiles_streams(void)
{
    three_layouts(order_by_streams);
}

/* A block of any size is written and then read, after the readers of all the blocks that it overlaps. */
static void allocator(void)
{
    enum { PAGES = 1 << 16, PAGE_BYTES = 512, LARGEST_LOG = 8 };
    uint32_t *readers = zeroed(PAGES, sizeof *readers);
    for (uint32_t i = 0; i + 1 < task_count; i += 2) {
        uint32_t pages = 1 + below(1U << below(LARGEST_LOG)), first = below(PAGES - pages), previous = 0;
        for (uint32_t page = first; page < first + pages; page++) {
            if (readers[page] && readers[page] != previous && !is_planted(i / 64, task_count / 128))
                edge(readers[page], i);
            previous = readers[page];
            readers[page] = i + 1;
        }
        uint64_t begin = BUFFER + (uint64_t)first * PAGE_BYTES, end = begin + (uint64_t)pages * PAGE_BYTES;
        depv_record_range(task(i), DEPV_WRITE, begin, end);
        edge(i, i + 1);
        depv_record_range(task(i + 1), DEPV_READ, begin, end);
    }
    free(readers);
}

static void chain(void)
{
    for (uint32_t i = 0; i < task_count; i++) {
        if (i > 0 && !is_planted(i, task_count / 2))
            edge(i - 1, i);
        touch(i, DEPV_WRITE, 0);
    }
}

static void tiny_batches(void)
{
    for (uint32_t batch = 0; batch < task_count / 2; batch++) {
        depv_task writer = {batch, 0, 0, 0}, reader = {batch, 1, 0, 0};
        depv_record_cells(writer, DEPV_WRITE, 0, &batch, 1);
        depv_record_cells(reader, DEPV_READ, 0, &batch, 1);
        if (!is_planted(batch, task_count / 4))
            depv_record_edge(writer, reader, DEPV_EDGE_DEFAULT, 0);
    }
}

const struct shape graph_shapes[] = {
    {"far_reads", far_reads},
    {"many_streams", many_streams},
    {"fork_join", fork_join},
    {"atomics_join", atomics_join},
    {"two_joins", two_joins},
    {"pipelines", pipelines},
    {"atomics_streams", atomics_streams},
    {"layered", layered},
    {"layered_wide", layered_wide},
    {"one_cell", one_cell},
    {"tiles", tiles},
    {"tiles_syncs", tiles_syncs},
    {"tiles_streams", tiles_streams},
    {"allocator", allocator},
    {"chain", chain},
    {"tiny_batches", tiny_batches},
    {NULL},
};
