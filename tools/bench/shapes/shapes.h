/* What the shapes share. Each records about `task_count` tasks, and is clean unless `has_fault`. */
#ifndef DEPVERIFY_BENCH_SHAPES_H
#define DEPVERIFY_BENCH_SHAPES_H

#include <depverify/depverify.h>
#include <stdlib.h>

#define BUFFER UINT64_C(0x7f0000000000)
enum { ELEMENT_BYTES = 4 };

struct shape {
    const char *name;
    void (*record)(void);
    uint32_t most_streams; /* that it takes, or 0 if `stream_count` means nothing to it */
};

/* Each ends with a NULL name. */
extern const struct shape graph_shapes[], workload_shapes[], further_shapes[];
extern uint32_t task_count, stream_count, tasks_made;
extern bool has_fault;

/* A box in a matrix at BUFFER. */
struct box {
    uint64_t matrix_rows, matrix_columns, row, column, rows, columns;
};

static inline depv_task task(uint32_t number)
{
    return (depv_task){0, number / 64, number % 64, 0};
}

static inline uint32_t below(uint32_t bound)
{
    return bound ? (uint32_t)lrand48() % bound : 0;
}

static inline void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static inline bool is_planted(uint32_t number, uint32_t at)
{
    return has_fault && number == at;
}

static inline void edge(uint32_t from, uint32_t to)
{
    depv_record_edge(task(from), task(to), DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
}

static inline uint32_t launch(uint32_t stream)
{
    depv_stream_launch(1 + stream, task(tasks_made));
    return tasks_made++;
}

static inline void wait_for_stream(uint32_t stream, uint32_t other)
{
    depv_event_record(0, 1 + other);
    depv_stream_wait(1 + stream, 0);
}

static inline void bytes(uint32_t number, depv_access access, uint64_t offset, uint64_t count)
{
    depv_record_range(task(number), access, BUFFER + offset, BUFFER + offset + count);
}

static inline void box(uint32_t number, depv_access access, struct box box)
{
    depv_view view = {BUFFER,
                      BUFFER + box.matrix_rows * box.matrix_columns * ELEMENT_BYTES,
                      2,
                      {box.row, box.column},
                      {box.rows, box.columns},
                      {box.matrix_rows, box.matrix_columns}};
    depv_record_view(task(number), access, &view);
}

static inline uint32_t square_side(void)
{
    uint32_t side = 1;
    while ((uint64_t)(side + 1) * (side + 1) <= task_count)
        side++;
    return side;
}

#endif
