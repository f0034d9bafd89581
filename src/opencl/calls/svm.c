/* Shared virtual memory. Unlike a buffer's release, its free waits for nothing. */
#include "opencl/calls.h"
#include "opencl/exact.h"
#include "opencl/memory.h"
#include "opencl/order.h"
#include "opencl/sites.h"

static bool has_system_svm(cl_context context)
{
    enum { MOST_DEVICES = 256 };
    cl_device_id devices[MOST_DEVICES];
    size_t size = 0;
    if (real.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size) != CL_SUCCESS)
        return true;
    cl_device_svm_capabilities capabilities = 0;
    for (size_t i = 0; i < size / sizeof(cl_device_id) && !(capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM); i++)
        real.clGetDeviceInfo(devices[i], CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, NULL);
    return capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

static void *allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t size, unsigned alignment)
{
    /* Oclgrind has no SVM, and the loader's call would crash. */
    void *pointer = is_simulated() ? NULL : real.clSVMAlloc(context, flags, size, alignment);
    if (!pointer || !size)
        return pointer;
    int32_t site = call_site("clSVMAlloc");
    struct svm_block block = {
        (uintptr_t)pointer, {.size = size}, flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, has_system_svm(context)};
    lock_layer();
    add_svm_block(block, site);
    unlock_layer();
    return pointer;
}

static void free_svm(cl_context context, void *pointer)
{
    int32_t site = call_site("clSVMFree");
    lock_layer();
    const struct svm_block *block = context ? find_svm_block(pointer) : NULL;
    if (block)
        abandon_mappings(NULL, block->pointer, block->span.size);
    if (context && pointer)
        free_svm_block(host_task(site), pointer);
    unlock_layer();
    if (!is_simulated())
        real.clSVMFree(context, pointer);
}

typedef void CL_CALLBACK free_function(cl_command_queue queue, cl_uint count, void **pointers, void *data);

struct free_callback {
    free_function *function;
    void *data;
    struct mark command;
};

static void CL_CALLBACK call_free_function(cl_command_queue queue, cl_uint count, void **pointers, void *data)
{
    struct free_callback *callback = data;
    struct mark outer = enter_callback(callback->command, (struct mark){0});
    callback->function(queue, count, pointers, callback->data);
    leave_callback(outer);
    free(callback);
}

/* The program's own function frees the blocks with clSVMFree, or keeps them. */
static cl_int enqueue_free(cl_command_queue queue, cl_uint count, void **pointers, free_function *function, void *data,
                           EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueSVMFree", queue, wait_count, wait_list);
    struct free_callback *callback = function ? allocate(sizeof *callback) : NULL;
    if (callback) {
        *callback = (struct free_callback){function, data, command.end};
        function = call_free_function;
        data = callback;
    }
    if (!is_accepted(&command, real.clEnqueueSVMFree(queue, count, pointers, function, data, EVENT_ARGUMENTS)))
        free(callback);
    else if (!function)
        for (cl_uint i = 0; i < count; i++)
            free_svm_block(command.task, pointers[i]);
    return end_command(&command, false, event);
}

static void access_pointer(depv_task task, depv_access access, const struct svm_block *block, const void *pointer,
                           size_t size)
{
    record_span(task, access, (struct span){block ? svm_address(block, pointer) : host_address(pointer), size});
}

static cl_int copy_svm(cl_command_queue queue, cl_bool is_blocking, void *to, const void *from, size_t size,
                       EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueSVMMemcpy", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueSVMMemcpy(queue, is_blocking, to, from, size, EVENT_ARGUMENTS))) {
        const struct svm_block *source = find_svm_block(from), *target = find_svm_block(to);
        /* Either side may be host memory, also where a block was. */
        if (!source && !target && (find_freed_svm_block(from) || find_freed_svm_block(to)))
            REPORT_GAP(DEPV_GAP_ACCESSES, "clEnqueueSVMMemcpy uses the address of an SVM block that was freed");
        access_pointer(command.task, DEPV_READ, source, from, size);
        access_pointer(command.task, DEPV_WRITE, target, to, size);
    }
    return end_command(&command, is_blocking, event);
}

static cl_int fill_svm(cl_command_queue queue, void *pointer, const void *pattern, size_t pattern_size, size_t size,
                       EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueSVMMemFill", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueSVMMemFill(queue, pointer, pattern, pattern_size, size, EVENT_ARGUMENTS)))
        access_pointer(command.task, DEPV_WRITE, use_svm_block(command.task, pointer), pointer, size);
    return end_command(&command, false, event);
}

static cl_int migrate_svm(cl_command_queue queue, cl_uint count, const void **pointers, const size_t *sizes,
                          cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueSVMMigrateMem", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, EVENT_ARGUMENTS)))
        for (cl_uint i = 0; i < count; i++) {
            const struct svm_block *block = use_svm_block(command.task, pointers[i]);
            if (sizes && sizes[i])
                access_pointer(command.task, migration_access(flags), block, pointers[i], sizes[i]);
            else if (block)
                record_span(command.task, migration_access(flags), block->span);
        }
    return end_command(&command, false, event);
}

void intercept_svm(cl_icd_dispatch *layer)
{
    layer->clSVMAlloc = allocate_svm;
    layer->clSVMFree = free_svm;
    layer->clEnqueueSVMFree = enqueue_free;
    layer->clEnqueueSVMMemcpy = copy_svm;
    layer->clEnqueueSVMMemFill = fill_svm;
    layer->clEnqueueSVMMigrateMem = migrate_svm;
}
