#include "network.h"

#include "kernels.h"

#include <math.h>

enum { MAX_INPUTS = 2, MAX_ARGS = MAX_INPUTS + 2, TENSOR_BYTES = ELEMENTS * sizeof(float) };
enum value { IMAGE, CONV1, POOL1, RELU1, CONV2, ADD1, EXP1, NORM1, VALUES };
enum event { CONV1_DONE, POOL1_DONE };

const depv_model network_model = {.name = "residual_block", .id = 1};

/* The operator that makes each value, in program order. */
static const struct layer {
    const char *name, *type;
    kernel_function *kernel;
    unsigned stream;
    size_t input_count;
    enum value inputs[MAX_INPUTS];
    size_t workspace_bytes;
} layers[VALUES] = {
    [CONV1] = {"conv1", "Conv1D", convolve, 0, 1, {IMAGE}, 0},
    [POOL1] = {"pool1", "AvgPool", pool, 1, 1, {CONV1}, 0},
    [RELU1] = {"relu1", "Relu", rectify, 0, 1, {CONV1}, 0},
    [CONV2] = {"conv2", "Conv1D", convolve, 0, 1, {RELU1}, 0},
    [ADD1] = {"add1", "Add", add, 0, 2, {CONV2, POOL1}, 0},
    [EXP1] = {"exp1", "Exp", exponentiate, 0, 1, {ADD1}, 0},
    [NORM1] = {"norm1", "Normalize", normalise, 0, 1, {EXP1}, ROWS * sizeof(float)},
};

struct launch {
    depv_op op;
    depv_tensor inputs[MAX_INPUTS], output, workspace;
    uint64_t args[MAX_ARGS];
};

/* The graph as it runs on the streams, and again with no memory shared, to be run in order for comparison. */
static struct launch planned[VALUES], reference[VALUES];
static float input_range = 1;

static depv_tensor tensor_at(uint64_t address)
{
    return (depv_tensor){
        .type = DEPV_DT_FLOAT, .format = DEPV_FORMAT_ND, .shape = DEPV_DIMS(ROWS, COLUMNS), .address = address};
}

static void describe(struct launch *launch, enum value value, const uint64_t *addresses)
{
    const struct layer *layer = &layers[value];
    for (size_t i = 0; i < layer->input_count; i++) {
        launch->inputs[i] = tensor_at(addresses[layer->inputs[i]]);
        launch->inputs[i].graph_input = layer->inputs[i] == IMAGE ? "image" : NULL;
    }
    launch->output = tensor_at(addresses[value]);
    launch->workspace =
        (depv_tensor){.address = device_allocate(layer->workspace_bytes), .size = layer->workspace_bytes};
    launch->op = (depv_op){
        .task = {.func_idx = value},
        .name = layer->name,
        .type = layer->type,
        .model = &network_model,
        .ids = {.stream = layer->stream, .task = value},
        .inputs = launch->inputs,
        .input_count = layer->input_count,
        .outputs = &launch->output,
        .output_count = 1,
        .workspaces = &launch->workspace,
        .workspace_count = layer->workspace_bytes > 0,
        .args = launch->args,
    };
    launch->op.arg_count = depv_op_build_args(&launch->op, launch->args, MAX_ARGS);
}

void network_build(enum bug bug)
{
    uint64_t shared[VALUES], apart[VALUES];
    for (enum value value = IMAGE; value < VALUES; value++) {
        shared[value] = device_allocate(TENSOR_BYTES);
        apart[value] = value == IMAGE ? shared[IMAGE] : device_allocate(TENSOR_BYTES);
    }
    shared[ADD1] = shared[RELU1]; /* safe: relu1's one reader has finished */
    if (bug == BUG_REUSE)
        shared[CONV2] = shared[CONV1]; /* relu1 has finished, but pool1 need not have */
    if (bug == BUG_OVERFLOW)
        input_range = 255;
    for (enum value value = CONV1; value < VALUES; value++) {
        describe(&planned[value], value, shared);
        describe(&reference[value], value, apart);
    }
}

static void launch_all(uint32_t step)
{
    for (enum value value = CONV1; value < VALUES; value++) {
        unsigned stream = layers[value].stream;
        if (value == POOL1 || value == ADD1)
            device_wait(stream, value == POOL1 ? CONV1_DONE : POOL1_DONE);
        planned[value].op.task.batch = step;
        device_launch(stream, &planned[value].op, layers[value].kernel);
        if (value == CONV1 || value == POOL1)
            device_record(stream, value == CONV1 ? CONV1_DONE : POOL1_DONE);
    }
}

size_t network_run(uint32_t step)
{
    float *image = device_memory(planned[CONV1].inputs[0].address);
    for (size_t i = 0; i < ELEMENTS; i++)
        image[i] = input_range * sinf(0.7F * (float)(i + step));
    launch_all(step);
    device_synchronise();
    depv_model_end_graph(&network_model);

    for (enum value value = CONV1; value < VALUES; value++)
        layers[value].kernel(reference[value].args);
    const float *got = device_memory(planned[NORM1].output.address);
    const float *expected = device_memory(reference[NORM1].output.address);
    size_t wrong = 0;
    for (size_t i = 0; i < ELEMENTS; i++)
        wrong += !isfinite(got[i]) || got[i] != expected[i];
    return wrong;
}
