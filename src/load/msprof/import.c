#include "load/msprof/import.h"

#include "load/msprof/dictionary.h"
#include "load/msprof/join.h"
#include "ops/describe/rows.h"

#include <errno.h>

struct import {
    struct capture capture;
    struct import_counts counts;
};

static depv_field name_field(const struct capture *capture, uint64_t hash)
{
    return text_field(capture_name(capture, hash));
}

static void add_node(depv_field *fields, const struct capture *capture, const struct prof_node *node)
{
    static const char *const cores[] = {"AI_CORE", "AI_CPU",        "AI_VECTOR_CORE", "WRITE_BACK",
                                        "MIX_AIC", "MIX_AIV",       "FFTS_PLUS",      "DSA_SQE",
                                        "DVPP",    "COMMUNICATION", "FUSION",         "INVALID"};
    uint64_t blocks = node->blocks & 0xFFFF, ratio = node->blocks >> 16;
    fields[OP_TYPE] = name_field(capture, node->type_name);
    fields[OP_CORE] = node->core < COUNT_OF(cores) ? text_field(cores[node->core]) : uint_field(node->core);
    fields[OP_BLOCKS] = uint_field(blocks);
    fields[OP_MIX_BLOCKS] = uint_field(blocks * ratio);
    fields[OP_HF32] = text_field(node->hf32 ? "YES" : "NO");
    fields[OP_STATE] = text_field(node->dynamic ? "dynamic" : "static");
}

static void write_operator(const struct capture *capture, depv_task task, const struct prof_kernel *kernel)
{
    struct op_row row;
    dv_task_row(&row, task);
    row.fields[OP_NAME] = name_field(capture, kernel->name);
    row.fields[OP_KERNEL] = name_field(capture, kernel->task->origin.name);
    row.fields[OP_DEVICE] = uint_field(kernel->task->device);
    row.fields[OP_STREAM] = uint_field(kernel->task->stream);
    row.fields[OP_DEVICE_TASK] = uint_field(kernel->task->id);
    row.fields[OP_TASK_TYPE] = text_field(capture_task_type(capture, kernel->task->type));
    row.fields[OP_WRAPS] = uint_field(kernel->wraps);
    row.fields[OP_HOST_THREAD] = uint_field(kernel->task->origin.thread);
    if (kernel->context)
        row.fields[OP_CONTEXT] = uint_field(kernel->context->id);
    if (kernel->model_span)
        row.fields[OP_MODEL_ID] = uint_field((uint32_t)kernel->model_span->origin.name);
    if (kernel->model)
        row.fields[OP_MODEL] = name_field(capture, kernel->model->name);
    if (kernel->node)
        add_node(row.fields, capture, kernel->node);
    dv_write_op_row(&dv_op_file, &row);
}

static void write_tensor(depv_task task, struct position position, const struct prof_tensor *tensor)
{
    struct argument argument = {.position = position, .slot = NO_SLOT};
    argument.tensor.type = tensor->type == UINT32_MAX ? DEPV_DT_UNDEFINED : tensor->type;
    argument.tensor.format = tensor->format;
    argument.tensor.shape.rank = tensor->rank;
    for (size_t i = 0; i < tensor->rank; i++)
        argument.tensor.shape.dims[i] = tensor->dims[i];
    struct op_row row;
    dv_tensor_row(&row, task, &argument);
    row.fields[TENSOR_MEMORY] = text_field(NULL);
    dv_write_op_row(&dv_tensor_file, &row);
}

static void write_kernel(const struct prof_kernel *kernel, void *context)
{
    struct import *import = context;
    depv_task task = {.func_idx = (uint32_t)import->counts.operators++};
    write_operator(&import->capture, task, kernel);
    uint64_t counts[IO_COUNT] = {0};
    for (size_t i = 0; i < kernel->tensor_count; i++) {
        enum tensor_io io = kernel->tensors[i].output ? IO_OUTPUT : IO_INPUT;
        write_tensor(task, (struct position){io, counts[io]++}, &kernel->tensors[i]);
    }
    import->counts.tensors += kernel->tensor_count;
}

#define WRITE_ROW(file, ...) dv_write_op_row(&(file), &(struct op_row){.fields = {__VA_ARGS__}})

static void write_side_tables(struct capture *capture)
{
    FOR_EACH (fusion, capture->fusions)
        WRITE_ROW(dv_fused_file, [FUSED_OP_NAME] = name_field(capture, fusion->name),
                  [FUSED_ORIGINAL] = name_field(capture, fusion->original), [FUSED_INPUT] = uint_field(fusion->input),
                  [FUSED_OUTPUT] = uint_field(fusion->output), [FUSED_WEIGHT] = uint_field(fusion->weight),
                  [FUSED_WORKSPACE] = uint_field(fusion->workspace), [FUSED_TOTAL] = uint_field(fusion->total));
    FOR_EACH (model, capture->models)
        WRITE_ROW(dv_model_file, [MODEL_NAME] = name_field(capture, model->name), [MODEL_ID] = uint_field(model->id),
                  [MODEL_GRAPH] = uint_field(model->graph));
    FOR_EACH (block, capture->allocations)
        WRITE_ROW(
            dv_allocation_file, [ALLOCATION_OP_NAME] = name_field(capture, block->name),
            [ALLOCATION_ADDRESS] = address_field(block->address), [ALLOCATION_SIZE] = int_field(block->size),
            [ALLOCATION_USED] = uint_field(block->allocated), [ALLOCATION_RESERVED] = uint_field(block->reserved),
            [ALLOCATION_DEVICE] = uint_field(block->device), [ALLOCATION_DEVICE_TYPE] = uint_field(block->device_type));
    FOR_EACH (worker, capture->workers)
        WRITE_ROW(
            dv_worker_file, [WORKER_PARENT] = uint_field(worker->parent), [WORKER_THREAD] = uint_field(worker->thread));
}

struct import_counts import_msprof(const char *capture_path, const char *run_dir)
{
    struct import import = {0};
    capture_load(&import.capture, capture_path);
    int error = depv_open(run_dir);
    if (error)
        fail("%s: %s", run_dir, error == EEXIST ? "it holds a trace already; name a new directory" : strerror(error));

    WRITE_ROW(dv_import_file, [IMPORT_TOOL] = text_field("msprof"), [IMPORT_SOURCE] = text_field(capture_path));
    capture_join(&import.capture, write_kernel, &import);
    write_side_tables(&import.capture);
    if ((error = depv_close()))
        fail("%s: not every row could be written: %s", run_dir, strerror(error));
    return import.counts;
}
