#include "kernels.h"

#include <math.h>
#include <sys/param.h>

enum { TILE = 16, SIDE = 64, DEPTH = 32, STENCIL_STEPS = 3 };

static struct tensor *input(struct runtime *runtime, const char *name, unsigned rows, unsigned columns)
{
    struct tensor *tensor = runtime_tensor(runtime, name, DEPV_ROLE_INPUT, rows, columns, TILE, TILE);
    for (unsigned i = 0; i < rows * columns; i++)
        tensor->values[i] = sinf((float)(i * (unsigned)name[0] % 1009));
    return tensor;
}

static float dot(const struct operand *left, unsigned row, const struct operand *right, unsigned column)
{
    float sum = 0;
    for (unsigned i = 0; i < left->columns; i++)
        sum += *element(left, row, i) * *element(right, i, column);
    return sum;
}

static void multiply(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[2].rows; row++)
        for (unsigned column = 0; column < operands[2].columns; column++)
            *element(&operands[2], row, column) = dot(&operands[0], row, &operands[1], column);
}

static void exponentiate(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[1].rows; row++)
        for (unsigned column = 0; column < operands[1].columns; column++)
            *element(&operands[1], row, column) = expf(*element(&operands[0], row, column) / sqrtf(DEPTH));
}

static void normalize(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[0].rows; row++) {
        float sum = 0;
        for (unsigned column = 0; column < operands[0].columns; column++)
            sum += *element(&operands[0], row, column);
        for (unsigned column = 0; column < operands[0].columns; column++)
            *element(&operands[1], row, column) = *element(&operands[0], row, column) / sum;
    }
}

/* One band of rows of product = left x right, a task for each tile. */
static void submit_band(struct runtime *runtime, const char *function, unsigned row, struct tensor *left,
                        struct tensor *right, struct tensor *product)
{
    runtime_call(runtime, function);
    for (unsigned column = 0; column < product->columns; column += TILE)
        SUBMIT(runtime, multiply, {DEPV_READ, left, row, 0, TILE, left->columns},
               {DEPV_READ, right, 0, column, right->rows, TILE}, {DEPV_WRITE, product, row, column, TILE, TILE});
}

/* softmax(q x k) x v */
struct tensor *submit_attention(struct runtime *runtime)
{
    struct tensor *q = input(runtime, "q", SIDE, DEPTH);
    struct tensor *k = input(runtime, "k", DEPTH, SIDE);
    struct tensor *v = input(runtime, "v", SIDE, DEPTH);
    struct tensor *scores = runtime_tensor(runtime, "scores", DEPV_ROLE_INTERNAL, SIDE, SIDE, TILE, TILE);
    struct tensor *weights = runtime_tensor(runtime, "weights", DEPV_ROLE_INTERNAL, SIDE, SIDE, TILE, TILE);
    struct tensor *attended = runtime_tensor(runtime, "attended", DEPV_ROLE_OUTPUT, SIDE, DEPTH, TILE, TILE);

    for (unsigned row = 0; row < SIDE; row += TILE)
        submit_band(runtime, "qk_matmul", row, q, k, scores);
    for (unsigned row = 0; row < SIDE; row += TILE) {
        runtime_call(runtime, "softmax");
        struct tensor *powers = runtime_workspace(runtime, "powers");
        SUBMIT(runtime, exponentiate, {DEPV_READ, scores, row, 0, TILE, SIDE}, {DEPV_WRITE, powers, 0, 0, TILE, SIDE});
        SUBMIT(runtime, normalize, {DEPV_READ, powers, 0, 0, TILE, SIDE}, {DEPV_WRITE, weights, row, 0, TILE, SIDE});
    }
    for (unsigned row = 0; row < SIDE; row += TILE)
        submit_band(runtime, "pv_matmul", row, weights, v, attended);
    return attended;
}

/* The first operand is the second with a halo of one row, where the tensor has it. */
static void smooth(const struct operand *operands)
{
    const struct operand *from = &operands[0], *to = &operands[1];
    for (unsigned row = 0; row < to->rows; row++)
        for (unsigned column = 0; column < to->columns; column++) {
            unsigned middle = to->row + row - from->row;
            float above = *element(from, MAX(middle, 1) - 1, column);
            float below = *element(from, MIN(middle + 1, from->rows - 1), column);
            float left = *element(from, middle, MAX(column, 1) - 1);
            float right = *element(from, middle, MIN(column + 1, from->columns - 1));
            *element(to, row, column) = (*element(from, middle, column) + above + below + left + right) / 5;
        }
}

static void subtract(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[2].rows; row++)
        for (unsigned column = 0; column < operands[2].columns; column++)
            *element(&operands[2], row, column) =
                *element(&operands[0], row, column) - *element(&operands[1], row, column);
}

/* A five-point stencil whose steps write two buffers in turn, and how much the last one changed. */
struct tensor *submit_stencil(struct runtime *runtime)
{
    struct tensor *buffers[] = {runtime_tensor(runtime, "even", DEPV_ROLE_OUTPUT, SIDE, SIDE, TILE, SIDE),
                                runtime_tensor(runtime, "odd", DEPV_ROLE_OUTPUT, SIDE, SIDE, TILE, SIDE)};
    struct tensor *from = input(runtime, "heat", SIDE, SIDE);
    for (unsigned step = 0; step < STENCIL_STEPS; from = buffers[step++ % 2]) {
        runtime_call(runtime, "stencil_step");
        for (unsigned row = 0; row < SIDE; row += TILE) {
            unsigned first = MAX(row, 1) - 1, end = MIN(row + TILE + 1, SIDE);
            SUBMIT(runtime, smooth, {DEPV_READ, from, first, 0, end - first, SIDE},
                   {DEPV_WRITE, buffers[step % 2], row, 0, TILE, SIDE});
        }
    }
    /* Its edges from the last step but one are implied by longer paths, so dropping them does no harm. */
    struct tensor *change = runtime_tensor(runtime, "change", DEPV_ROLE_OUTPUT, SIDE, SIDE, TILE, SIDE);
    runtime_call(runtime, "last_change");
    for (unsigned row = 0; row < SIDE; row += TILE)
        SUBMIT(runtime, subtract, {DEPV_READ, buffers[0], row, 0, TILE, SIDE},
               {DEPV_READ, buffers[1], row, 0, TILE, SIDE}, {DEPV_WRITE, change, row, 0, TILE, SIDE});
    return change;
}

static void copy(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[1].rows; row++)
        for (unsigned column = 0; column < operands[1].columns; column++)
            *element(&operands[1], row, column) = *element(&operands[0], row, column);
}

static void accumulate(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[2].rows; row++)
        for (unsigned column = 0; column < operands[2].columns; column++) {
            float *total = element(&operands[2], row, column);
            float part = dot(&operands[0], row, &operands[1], column), seen, sum;
            __atomic_load(total, &seen, __ATOMIC_RELAXED);
            do
                sum = seen + part;
            while (!__atomic_compare_exchange(total, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
        }
}

static void rectify(const struct operand *operands)
{
    for (unsigned row = 0; row < operands[1].rows; row++)
        for (unsigned column = 0; column < operands[1].columns; column++)
            *element(&operands[1], row, column) = fmaxf(*element(&operands[0], row, column), 0);
}

/* relu(a x b + bias), with the sum over the inner dimension split among tasks that add atomically. */
struct tensor *submit_split_k(struct runtime *runtime)
{
    struct tensor *a = input(runtime, "a", DEPTH, SIDE);
    struct tensor *b = input(runtime, "b", SIDE, TILE);
    struct tensor *bias = input(runtime, "bias", DEPTH, TILE);
    struct tensor *sums = runtime_tensor(runtime, "sums", DEPV_ROLE_INTERNAL, DEPTH, TILE, TILE, TILE);
    struct tensor *activations = runtime_tensor(runtime, "activations", DEPV_ROLE_OUTPUT, DEPTH, TILE, TILE, TILE);

    for (unsigned row = 0; row < DEPTH; row += TILE) {
        runtime_call(runtime, "seed");
        SUBMIT(runtime, copy, {DEPV_READ, bias, row, 0, TILE, TILE}, {DEPV_WRITE, sums, row, 0, TILE, TILE});
        runtime_call(runtime, "split_matmul");
        for (unsigned inner = 0; inner < SIDE; inner += TILE)
            SUBMIT(runtime, accumulate, {DEPV_READ, a, row, inner, TILE, TILE}, {DEPV_READ, b, inner, 0, TILE, TILE},
                   {DEPV_ATOMIC, sums, row, 0, TILE, TILE});
        runtime_call(runtime, "relu");
        SUBMIT(runtime, rectify, {DEPV_READ, sums, row, 0, TILE, TILE}, {DEPV_WRITE, activations, row, 0, TILE, TILE});
    }
    return activations;
}
