#include "load/msprof/import.h"

#include "format/trace_files.h"
#include "load/msprof/dictionary.h"
#include "load/msprof/join.h"
#include "ops/describe/fields.h"
#include "ops/describe/rows.h"

#include <signal.h>
#include <unistd.h>

struct import {
    const char *source, *run_dir;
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

static const char *core_of(const char *task_type)
{
    static const char *const cores[][2] = {{"KERNEL_AICORE", "AI_CORE"},
                                           {"KERNEL_AIVEC", "AI_VECTOR_CORE"},
                                           {"KERNEL_AICPU", "AI_CPU"},
                                           {"KERNEL_MIX_AIC", "MIX_AIC"},
                                           {"KERNEL_MIX_AIV", "MIX_AIV"}};
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        if (strcmp(task_type, cores[i][0]) == 0)
            return cores[i][1];
    return task_type;
}

static void add_task(depv_field *fields, const struct capture *capture, const struct prof_kernel *kernel)
{
    const struct prof_task *task = kernel->task;
    fields[OP_KERNEL] = name_field(capture, task->origin.name);
    fields[OP_DEVICE] = uint_field(task->device);
    fields[OP_STREAM] = uint_field(task->stream);
    fields[OP_DEVICE_TASK] = uint_field(task->id);
    fields[OP_TASK_TYPE] = text_field(capture_task_type(capture, task->type));
    fields[OP_WRAPS] = uint_field(kernel->wraps);
    fields[OP_HOST_THREAD] = uint_field(task->origin.thread);
    if (kernel->is_bare) {
        fields[OP_TYPE] = fields[OP_KERNEL];
        fields[OP_CORE] = text_field(core_of(capture_task_type(capture, task->type)));
    }
}

static void write_operator(const struct capture *capture, depv_task task, const struct prof_kernel *kernel)
{
    struct op_row row = task_row(task);
    row.fields[OP_NAME] = name_field(capture, kernel->name);
    if (kernel->task)
        add_task(row.fields, capture, kernel);
    if (kernel->context)
        row.fields[OP_CONTEXT] = uint_field(kernel->context->id);
    if (kernel->model_id != NO_MODEL)
        row.fields[OP_MODEL_ID] = int_field(kernel->model_id);
    if (kernel->model)
        row.fields[OP_MODEL] = name_field(capture, kernel->model->name);
    if (kernel->node)
        add_node(row.fields, capture, kernel->node);
    write_op_row(&dv_op_file, &row);
}

static void write_tensor(depv_task task, struct position position, const struct prof_tensor *tensor)
{
    depv_tensor described = {.type = tensor->type == UINT32_MAX ? DEPV_DT_UNDEFINED : tensor->type,
                             .format = tensor->format,
                             .shape.rank = tensor->rank};
    for (size_t i = 0; i < tensor->rank; i++)
        described.shape.dims[i] = tensor->dims[i];
    dv_write_tensor(task, &(struct argument){position, &described, NO_SLOT});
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
    import->counts.without_task += !kernel->task;
}

#define WRITE_ROW(file, ...) write_op_row(&(file), &(struct op_row){.fields = {__VA_ARGS__}})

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

static void write_trace(void *context)
{
    struct import *import = context;
    WRITE_ROW(dv_import_file, [IMPORT_TOOL] = text_field("msprof"), [IMPORT_SOURCE] = text_field(import->source));
    capture_join(&import->capture, write_kernel, import);
    write_side_tables(&import->capture);
    int error = depv_close();
    if (error)
        fail("%s: not every row could be written: %s", import->run_dir, strerror(error));
}

static void remove_trace(const char *dump_dir)
{
    depv_close();
    for (const struct trace_file *file = dv_trace_files; file->format; file++)
        unlink(mem_printf("%s/%s", dump_dir, file->format->name));
    rmdir(dump_dir);
}

struct import_counts import_msprof(const char *capture_path, const char *run_dir)
{
    const char *dump_dir = mem_printf("%s/%s", run_dir, DUMP_FOLDER);
    if (access(dump_dir, F_OK) == 0)
        fail("%s: it holds a trace already; name a new directory", run_dir);
    struct import import = {.source = capture_path, .run_dir = run_dir};
    capture_load(&import.capture, capture_path);
    int error = depv_open(run_dir);
    if (error)
        fail("%s: %s", run_dir, strerror(error));

    /* A trace that is half written would stand in the way of the next try, so an interrupt waits for the end. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const char *problem = scope_try(current_scope(), write_trace, &import);
    if (problem)
        remove_trace(dump_dir);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (problem)
        fail("%s", problem);
    import.counts.unread = import.capture.unread;
    return import.counts;
}
