/*
 * The model for an integration. The depv_ calls report two things apart: the edges that the scheduler really gets, and
 * what each task really touches. The checker holds the one against the other.
 */
#include "runtime.h"

#include "memory.h"
#include "pool.h"

#include <string.h>
#include <utlist.h>

enum { MAX_FUNCTIONS = 32, WORKSPACE_BLOCKS = 2 };

struct task {
    struct job job; /* first, so that a job is its task */
    depv_task id;
    task_body *body;
    struct operand operands[MAX_OPERANDS];
    const struct task *latest_consumer; /* spares a second edge between the same two tasks */
    struct task *next;
};

struct use {
    struct task *task;
    unsigned lifetime;
    struct use *next;
};

/* Uses that need no order among themselves form a group: one writer, or readers, or atomic updates. */
struct cell {
    depv_access access;
    struct use *group;
    struct use *group_before;
};

struct runtime {
    struct runtime_options options;
    struct pool *pool; /* NULL for the serial reference */
    depv_task next_id;
    uint32_t instance_count;
    struct task *tasks;
    struct tensor *tensors;
    int32_t slot_count;
    struct tensor *workspace[WORKSPACE_BLOCKS];
    unsigned workspace_requests;
    const char *functions[MAX_FUNCTIONS];
    unsigned edge_count;
};

static unsigned tiles_across(const struct tensor *tensor)
{
    return (tensor->columns + tensor->tile_columns - 1) / tensor->tile_columns;
}

static unsigned cell_count(const struct tensor *tensor)
{
    return (tensor->rows + tensor->tile_rows - 1) / tensor->tile_rows * tiles_across(tensor);
}

static depv_grid grid_of(const struct tensor *tensor)
{
    return (depv_grid){2, {tensor->rows, tensor->columns}, {tensor->tile_rows, tensor->tile_columns}};
}

static struct tensor *add_tensor(struct runtime *runtime, struct tensor layout)
{
    struct tensor *tensor = allocate(1, sizeof *tensor);
    *tensor = layout;
    tensor->values = allocate((size_t)layout.rows * layout.columns, sizeof(float));
    tensor->cells = allocate(cell_count(tensor), sizeof(struct cell));
    LL_PREPEND(runtime->tensors, tensor);
    return tensor;
}

struct tensor *runtime_tensor(struct runtime *runtime, const char *name, depv_role role, unsigned rows,
                              unsigned columns, unsigned tile_rows, unsigned tile_columns)
{
    struct tensor *tensor = add_tensor(
        runtime, (struct tensor){NULL, rows, columns, tile_rows, tile_columns, .slot = runtime->slot_count++});
    if (runtime->pool) {
        depv_grid grid = grid_of(tensor);
        depv_name_slot(tensor->slot, name, role);
        depv_set_slot_grid(tensor->slot, &grid);
    }
    return tensor;
}

struct tensor *runtime_workspace(struct runtime *runtime, const char *name)
{
    struct tensor *block = runtime->workspace[runtime->workspace_requests++ % WORKSPACE_BLOCKS];
    block->lifetime++;
    if (runtime->pool)
        depv_name_range((uintptr_t)block->values, (uintptr_t)(block->values + WORKSPACE_SIDE * WORKSPACE_SIDE), name);
    return block;
}

void runtime_call(struct runtime *runtime, const char *function)
{
    int32_t key = 0;
    while (runtime->functions[key] && strcmp(runtime->functions[key], function) != 0)
        if (++key == MAX_FUNCTIONS)
            abort();
    runtime->functions[key] = function;
    if (runtime->pool)
        depv_name_function(key, function);
    runtime->next_id = (depv_task){runtime->next_id.batch, runtime->instance_count++, 0, key};
}

static void print_edge(const struct runtime *runtime, const char *prefix, depv_task from, depv_task to)
{
    printf("%sedge %u: %s[%u] op %u -> %s[%u] op %u in batch %u\n", prefix, runtime->edge_count,
           runtime->functions[from.func_key], from.func_idx, from.op_idx, runtime->functions[to.func_key], to.func_idx,
           to.op_idx, to.batch);
}

static void add_edge(struct runtime *runtime, const struct use *use, struct task *consumer, const struct tensor *tensor)
{
    struct task *producer = use->task;
    if (producer == consumer || producer->latest_consumer == consumer)
        return;
    producer->latest_consumer = consumer;
    bool is_dropped = ++runtime->edge_count == runtime->options.dropped_edge;
    if (is_dropped || runtime->options.lists_edges)
        print_edge(runtime, is_dropped ? "dropped " : "", producer->id, consumer->id);
    if (is_dropped)
        return;
    pool_order(runtime->pool, &producer->job, &consumer->job);
    /* Also when the producer has finished already: in another run it may not have. */
    depv_edge_kind kind = use->lifetime == tensor->lifetime ? DEPV_EDGE_PARTIAL : DEPV_EDGE_REUSE;
    depv_record_edge(producer->id, consumer->id, kind, tensor->slot);
}

static void free_uses(struct use *uses)
{
    while (uses) {
        struct use *use = uses;
        uses = use->next;
        free(use);
    }
}

static void stitch_cell(struct runtime *runtime, struct task *task, const struct operand *operand, struct cell *cell)
{
    bool joins_group = operand->access == cell->access && operand->access != DEPV_WRITE;
    if (!joins_group) {
        free_uses(cell->group_before);
        *cell = (struct cell){operand->access, NULL, cell->group};
    }
    for (const struct use *use = cell->group_before; use; use = use->next)
        add_edge(runtime, use, task, operand->tensor);
    struct use *use = allocate(1, sizeof *use);
    *use = (struct use){task, operand->tensor->lifetime, NULL};
    LL_APPEND(cell->group, use);
}

static void stitch(struct runtime *runtime, struct task *task, const struct operand *operand)
{
    const struct tensor *tensor = operand->tensor;
    unsigned last_row = (operand->row + operand->rows - 1) / tensor->tile_rows;
    unsigned last_column = (operand->column + operand->columns - 1) / tensor->tile_columns;
    for (unsigned row = operand->row / tensor->tile_rows; row <= last_row; row++)
        for (unsigned column = operand->column / tensor->tile_columns; column <= last_column; column++)
            stitch_cell(runtime, task, operand, &tensor->cells[row * tiles_across(tensor) + column]);
}

/* From the operand, not from the cell table: a fault in the table must not hide itself. */
static void record_access(depv_task task, const struct operand *operand)
{
    const struct tensor *tensor = operand->tensor;
    if (tensor->slot == DEPV_NO_SLOT) {
        /* Workspace changes hands, which only its addresses show. */
        depv_record_strided(task, operand->access, (uintptr_t)element(operand, 0, 0), operand->columns * sizeof(float),
                            tensor->columns * sizeof(float), operand->rows);
    } else {
        depv_grid grid = grid_of(tensor);
        depv_record_region(task, operand->access, tensor->slot, &grid, (uint64_t[]){operand->row, operand->column},
                           (uint64_t[]){operand->rows, operand->columns});
    }
}

static void run_task(struct job *job)
{
    const struct task *task = (struct task *)job;
    task->body(task->operands);
}

void runtime_submit(struct runtime *runtime, task_body *body, const struct operand operands[MAX_OPERANDS],
                    const char *label, const char *file, unsigned line)
{
    if (!runtime->pool) {
        body(operands);
        return;
    }
    struct task *task = allocate(1, sizeof *task);
    *task = (struct task){.job.run = run_task, .id = runtime->next_id, .body = body};
    memcpy(task->operands, operands, sizeof task->operands);
    runtime->next_id.op_idx++;
    LL_PREPEND(runtime->tasks, task);

    depv_label_task(task->id, label, file, line);
    for (unsigned i = 0; i < MAX_OPERANDS && operands[i].tensor; i++) {
        stitch(runtime, task, &operands[i]);
        record_access(task->id, &operands[i]);
    }
    pool_submit(runtime->pool, &task->job);
}

void runtime_wait(struct runtime *runtime)
{
    if (runtime->pool)
        pool_wait(runtime->pool);
    for (struct tensor *tensor = runtime->tensors; tensor; tensor = tensor->next) {
        for (struct cell *cell = tensor->cells; cell < tensor->cells + cell_count(tensor); cell++) {
            free_uses(cell->group);
            free_uses(cell->group_before);
            *cell = (struct cell){0};
        }
    }
    while (runtime->tasks) {
        struct task *task = runtime->tasks;
        runtime->tasks = task->next;
        free(task);
    }
    /* A new batch tells the checker of a full barrier, so it starts only here. */
    runtime->next_id.batch++;
    runtime->instance_count = 0;
}

unsigned runtime_edge_count(const struct runtime *runtime)
{
    return runtime->edge_count;
}

struct runtime *runtime_start(struct runtime_options options)
{
    struct runtime *runtime = allocate(1, sizeof *runtime);
    runtime->options = options;
    runtime->pool = options.threads ? pool_start(options.threads) : NULL;
    /* A block is one cell. */
    const struct tensor block = {NULL,           WORKSPACE_SIDE, WORKSPACE_SIDE,
                                 WORKSPACE_SIDE, WORKSPACE_SIDE, .slot = DEPV_NO_SLOT};
    for (unsigned i = 0; i < WORKSPACE_BLOCKS; i++)
        runtime->workspace[i] = add_tensor(runtime, block);
    return runtime;
}

void runtime_stop(struct runtime *runtime)
{
    runtime_wait(runtime);
    if (runtime->pool)
        pool_stop(runtime->pool);
    while (runtime->tensors) {
        struct tensor *tensor = runtime->tensors;
        runtime->tensors = tensor->next;
        free(tensor->values);
        free(tensor->cells);
        free(tensor);
    }
    free(runtime);
}
