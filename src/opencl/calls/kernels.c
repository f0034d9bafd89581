/* Kernels and their arguments. A kernel touches some part of each, in the ways that its source shows. */
#include "opencl/calls.h"
#include "opencl/effects.h"
#include "opencl/exact.h"
#include "opencl/order.h"
#include "opencl/programs.h"
#include "opencl/work_item.h"

#include <stdio.h>

enum { LONGEST_NAME = 80 };

struct argument {
    char name[LONGEST_NAME];
    bool is_memory;                   /* according to the source */
    unsigned possible;                /* effects */
    uint16_t guards[DEPV_ATOMIC + 1]; /* the steps that make them certain */
    const void *handle;               /* its value, if that has the size of a cl_mem */
    struct svm_block svm;             /* as it was when the argument was set; of size 0 for none */
};

struct kernel {
    struct object object; /* its parent is its program */
    char *name;
    bool has_source, uses_any_pointer;
    struct argument variables;
    struct argument *indirect; /* the SVM blocks of clSetKernelExecInfo */
    struct step *steps;
    size_t step_count, indirect_count, argument_count;
    struct argument arguments[];
};

static const depv_doubt no_source = {"a kernel's source is not known or clang cannot compile it, so it may not write "
                                     "its argument, whatever is declared",
                                     OPENCL_EXACT_REMEDY};
static const depv_doubt no_proof = {"a kernel's source does not show that it touches its argument in this launch",
                                    OPENCL_EXACT_REMEDY};
static const depv_doubt native_code = {"not even --opencl=exact can see whether a native kernel writes its buffers",
                                       "order the commands anyway, or suppress the finding"};

static void empty_kernel(void *record)
{
    struct kernel *kernel = record;
    free(kernel->name);
    free(kernel->indirect);
    free(kernel->steps);
}

static void add_step(struct kernel *kernel, struct step step)
{
    size_t count = kernel->step_count;
    struct step *steps = count < MOST_STEPS ? realloc(kernel->steps, (count + 1) * sizeof step) : NULL;
    if (!steps) {
        lose_track();
        return;
    }
    kernel->steps = steps;
    steps[kernel->step_count++] = step;
}

static struct step read_step(char *text)
{
    struct step step = {(uint32_t)strtoul(text, &text, 10)};
    step.bits = (uint32_t)strtoul(text, &text, 10);
    for (size_t i = 0; i < STEP_OPERANDS; i++)
        step.operands[i] = strtoull(text, &text, 10);
    return step;
}

static void read_effects(struct kernel *kernel, const char *name, const char *lines)
{
    size_t length = strlen(name);
    for (const char *line = lines; line && *(line += strspn(line, "\n")); line = strchr(line, '\n')) {
        if (strncmp(line, name, length) != 0 || line[length] != ' ')
            continue;
        char *rest;
        long index = strtol(line + length, &rest, 10);
        if (index == STEP_LINE)
            add_step(kernel, read_step(rest));
        if (index < PROGRAM_VARIABLES || index >= (long)kernel->argument_count || *rest != ' ')
            continue;
        struct argument *argument = index == PROGRAM_VARIABLES ? &kernel->variables : &kernel->arguments[index];
        int name_length = (int)strcspn(++rest, " ");
        if (index != PROGRAM_VARIABLES)
            snprintf(argument->name, sizeof argument->name, "argument %ld (%.*s)", index, name_length, rest);
        argument->possible = (unsigned)strtoul(rest + name_length, &rest, 10);
        for (depv_access access = DEPV_READ; access <= DEPV_ATOMIC; access++)
            argument->guards[access] = (uint16_t)strtoul(rest, &rest, 10);
        argument->is_memory = kernel->has_source = true;
    }
}

/* Takes over `name`. */
static struct kernel *add_kernel(cl_kernel handle, char *name, size_t argument_count)
{
    size_t size = sizeof(struct kernel) + argument_count * sizeof(struct argument);
    struct kernel *kernel = name ? add_object(OBJECT_KERNEL, handle, size) : NULL;
    if (kernel) {
        kernel->object.empty = empty_kernel;
        kernel->name = name;
        kernel->argument_count = argument_count;
    } else {
        free(name);
    }
    return kernel;
}

static bool has_variables(cl_program program)
{
    size_t size, total = 0;
    cl_device_id *devices = QUERY(clGetProgramInfo, program, CL_PROGRAM_DEVICES, &size);
    for (size_t i = 0; devices && !total && i < size / sizeof(cl_device_id); i++)
        real.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof total,
                                   &total, NULL);
    free(devices);
    return total;
}

static cl_kernel track_kernel(cl_kernel handle, cl_program program_handle)
{
    size_t size, prefix = strlen(OPENCL_KERNEL);
    cl_uint count;
    if (!handle || real.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) != CL_SUCCESS ||
        real.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL) != CL_SUCCESS)
        return handle;
    char *name = allocate(prefix + size + 1);
    if (name)
        real.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, stpcpy(name, OPENCL_KERNEL), NULL);
    bool may_use_variables = has_variables(program_handle);

    lock_layer();
    struct kernel *kernel = add_kernel(handle, name, count);
    struct program *program = kernel ? hold_object(find_object(OBJECT_PROGRAM, program_handle)) : NULL;
    if (program) {
        kernel->object.parent = &program->object;
        read_effects(kernel, name + prefix, program->effects);
        if (!kernel->has_source && may_use_variables)
            kernel->variables.possible = EFFECT_ANY;
    }
    for (cl_uint i = 0; kernel && !kernel->has_source && i < count; i++) {
        snprintf(kernel->arguments[i].name, LONGEST_NAME, "argument %u", i);
        kernel->arguments[i].possible = EFFECT_ANY;
    }
    unlock_layer();
    return handle;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    return track_kernel(real.clCreateKernel(program, name, error), program);
}

static cl_int create_all_kernels(cl_program program, cl_uint capacity, cl_kernel *kernels, cl_uint *count_ret)
{
    cl_uint own_count = 0, *count = count_ret ? count_ret : &own_count;
    cl_int status = real.clCreateKernelsInProgram(program, capacity, kernels, count);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count; i++)
        track_kernel(kernels[i], program);
    return status;
}

static struct argument *replace_indirect(struct kernel *kernel, size_t count)
{
    free(kernel->indirect);
    kernel->indirect = count ? allocate(count * sizeof *kernel->indirect) : NULL;
    kernel->indirect_count = kernel->indirect ? count : 0;
    return kernel->indirect;
}

static cl_kernel clone_kernel(cl_kernel original_handle, cl_int *error)
{
    cl_kernel handle = real.clCloneKernel(original_handle, error);
    lock_layer();
    const struct kernel *original = find_object(OBJECT_KERNEL, original_handle);
    struct kernel *clone = original ? add_kernel(handle, strdup(original->name), original->argument_count) : NULL;
    if (clone) {
        clone->object.parent = hold_object(original->object.parent);
        clone->has_source = original->has_source;
        clone->uses_any_pointer = original->uses_any_pointer;
        clone->variables = original->variables;
        for (size_t i = 0; i < original->step_count; i++)
            add_step(clone, original->steps[i]);
        memcpy(clone->arguments, original->arguments, clone->argument_count * sizeof(struct argument));
        if (replace_indirect(clone, original->indirect_count))
            memcpy(clone->indirect, original->indirect, clone->indirect_count * sizeof(struct argument));
    }
    unlock_layer();
    return handle;
}

static cl_int retain_kernel(cl_kernel kernel)
{
    return count_retain(OBJECT_KERNEL, kernel, real.clRetainKernel(kernel));
}

static cl_int release_kernel(cl_kernel kernel)
{
    count_release(OBJECT_KERNEL, kernel);
    return real.clReleaseKernel(kernel);
}

static void assign(struct argument *argument, const void *handle, const void *svm_pointer)
{
    const struct svm_block *block = svm_pointer ? require_svm_block(svm_pointer) : NULL;
    argument->handle = handle;
    argument->svm = block ? *block : (struct svm_block){0};
}

/* `value` and `size` are those of clSetKernelArg. */
static cl_int note_argument(cl_int status, cl_kernel handle, cl_uint index, const void *value, size_t size,
                            const void *svm_pointer)
{
    lock_layer();
    struct kernel *kernel = status == CL_SUCCESS ? find_object(OBJECT_KERNEL, handle) : NULL;
    if (kernel && index < kernel->argument_count) {
        const void *memory = NULL;
        if (value && size == sizeof memory)
            memcpy(&memory, value, size);
        assign(&kernel->arguments[index], memory, svm_pointer);
        for (size_t i = 0; value && size <= sizeof(uint64_t) && i < kernel->step_count; i++)
            if (kernel->steps[i].operation == OP_ARGUMENT && kernel->steps[i].operands[0] == index)
                memcpy(&kernel->steps[i].operands[1], value, size);
    }
    unlock_layer();
    return status;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return note_argument(real.clSetKernelArg(kernel, index, size, value), kernel, index, value, size, NULL);
}

static cl_int set_svm_argument(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return note_argument(real.clSetKernelArgSVMPointer(kernel, index, pointer), kernel, index, NULL, 0, pointer);
}

static cl_int set_exec_info(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void *value)
{
    cl_int status = real.clSetKernelExecInfo(handle, name, size, value);
    lock_layer();
    struct kernel *kernel = status == CL_SUCCESS ? find_object(OBJECT_KERNEL, handle) : NULL;
    if (kernel && name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        kernel->uses_any_pointer = *(const cl_bool *)value;
    if (kernel && name == CL_KERNEL_EXEC_INFO_SVM_PTRS && replace_indirect(kernel, size / sizeof(void *)))
        for (size_t i = 0; i < kernel->indirect_count; i++) {
            kernel->indirect[i] = (struct argument){"a pointer of clSetKernelExecInfo", .possible = EFFECT_ANY};
            assign(&kernel->indirect[i], NULL, ((const void *const *)value)[i]);
        }
    unlock_layer();
    return status;
}

/* A write conflicts with all that the other effects do, so it stands for them. */
static unsigned strongest(unsigned effects)
{
    return effects & EFFECT_WRITE ? EFFECT_WRITE : effects;
}

struct kernel_run {
    depv_task task;
    const struct kernel *kernel;
    bool is_met[MOST_STEPS];
};

static unsigned certain_effects(const struct kernel_run *run, const struct argument *argument)
{
    unsigned effects = 0;
    for (depv_access access = DEPV_READ; access <= DEPV_ATOMIC; access++)
        if (argument->guards[access] < run->kernel->step_count && run->is_met[argument->guards[access]])
            effects |= 1U << access;
    return effects;
}

static void record_effects(const struct kernel_run *run, const struct argument *argument, struct span span,
                           const depv_doubt *doubt)
{
    static const depv_access some[] = {
        [DEPV_READ] = DEPV_READ_SOME, [DEPV_WRITE] = DEPV_WRITE_SOME, [DEPV_ATOMIC] = DEPV_ATOMIC_SOME};
    depv_task task = run->task;
    uint64_t end = span.address + span.size;
    unsigned certain = strongest(certain_effects(run, argument)), effects = certain | strongest(argument->possible);
    for (depv_access access = DEPV_READ; access <= DEPV_ATOMIC; access++) {
        if (!((is_simulated() ? argument->possible : effects) & 1U << access))
            continue;
        if (*argument->name)
            depv_name_operand(task, access, span.address, end, argument->name);
        if (is_simulated())
            continue;
        if (certain & 1U << access)
            depv_record_range(task, some[access], span.address, end);
        else
            depv_record_uncertain_range(task, some[access], span.address, end, doubt);
    }
}

static void record_argument(const struct kernel_run *run, const struct argument *argument)
{
    const depv_doubt *doubt = run->kernel->has_source ? &no_proof : &no_source;
    if (argument->svm.span.size) {
        if (argument->possible)
            depv_task_uses(run->task, argument->svm.allocation);
        record_effects(run, argument, argument->svm.span, doubt);
    } else if (argument->handle && argument->possible &&
               (argument->is_memory || find_object(OBJECT_MEMORY, argument->handle))) {
        const struct memory *memory = use_memory((cl_mem)argument->handle);
        if (memory)
            record_effects(run, argument, memory->span, doubt);
    }
}

static void record_launch(depv_task task, const struct kernel *kernel, const struct launch_range *range)
{
    if (!kernel) {
        REPORT_GAP(DEPV_GAP_ACCESSES, "a command runs a kernel that no call of OpenCL 3.0 made");
        return;
    }
    struct kernel_run run = {task, kernel};
    try_work_items(kernel->steps, kernel->step_count, range, run.is_met);
    if (kernel->uses_any_pointer)
        REPORT_GAP(DEPV_GAP_ACCESSES, "a kernel may follow pointers to any host memory");
    for (size_t i = 0; i < kernel->argument_count; i++)
        record_argument(&run, &kernel->arguments[i]);
    for (size_t i = 0; i < kernel->indirect_count; i++)
        record_argument(&run, &kernel->indirect[i]);
    struct program *program = (struct program *)kernel->object.parent;
    if (kernel->variables.possible) {
        describe_memory(&program->variables);
        record_effects(&run, &kernel->variables, program->variables.span, &no_proof);
    }
}

struct launch {
    struct command command;
    struct kernel *kernel;
    cl_event *event, own_event; /* the simulator needs an event, even if the program does not */
};

static void begin_launch(struct launch *launch, cl_command_queue queue, cl_kernel handle, EVENT_PARAMETERS)
{
    lock_layer();
    launch->kernel = hold_object(find_object(OBJECT_KERNEL, handle));
    unlock_layer();
    launch->command = begin_command(launch->kernel ? launch->kernel->name : "a kernel", queue, wait_count, wait_list);
    launch->event = !event && is_simulated() ? &launch->own_event : event;
}

static bool has_work_items(const struct launch_range *range)
{
    for (cl_uint i = 0; range->size && i < range->rank; i++)
        if (!range->size[i])
            return false;
    return range->size;
}

static cl_int end_launch(struct launch *launch, cl_int status, struct launch_range range)
{
    bool has_own_event = launch->event == &launch->own_event;
    if (is_accepted(&launch->command, status) && has_work_items(&range))
        record_launch(launch->command.task, launch->kernel, &range);
    drop_object(launch->kernel);
    end_command(&launch->command, false, has_own_event ? NULL : launch->event);
    if (status == CL_SUCCESS && is_simulated()) {
        if (!has_own_event)
            real.clRetainEvent(*launch->event);
        simulate_kernel(launch->command.task, *launch->event);
    }
    return status;
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                             const size_t *size, const size_t *group_size, EVENT_PARAMETERS)
{
    struct launch launch;
    begin_launch(&launch, queue, kernel, EVENT_ARGUMENTS);
    cl_int status =
        real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, size, group_size, wait_count, wait_list, launch.event);
    return end_launch(&launch, status, (struct launch_range){rank, offset, size, group_size});
}

static cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    const size_t one = 1;
    struct launch launch;
    begin_launch(&launch, queue, kernel, EVENT_ARGUMENTS);
    return end_launch(&launch, real.clEnqueueTask(queue, kernel, wait_count, wait_list, launch.event),
                      (struct launch_range){1, NULL, &one, &one});
}

static cl_int enqueue_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments, size_t size,
                             cl_uint count, const cl_mem *buffers, const void **places, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueNativeKernel", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueNativeKernel(queue, function, arguments, size, count, buffers, places,
                                                         EVENT_ARGUMENTS)))
        for (cl_uint i = 0; i < count; i++) {
            const struct memory *buffer = buffers[i] ? use_memory(buffers[i]) : NULL;
            if (buffer)
                depv_record_uncertain_range(command.task, DEPV_WRITE_SOME, buffer->span.address,
                                            buffer->span.address + buffer->span.size, &native_code);
        }
    return end_command(&command, false, event);
}

void intercept_kernels(cl_icd_dispatch *layer)
{
    layer->clCreateKernel = create_kernel;
    layer->clCreateKernelsInProgram = create_all_kernels;
    layer->clCloneKernel = clone_kernel;
    layer->clRetainKernel = retain_kernel;
    layer->clReleaseKernel = release_kernel;
    layer->clSetKernelArg = set_argument;
    layer->clSetKernelArgSVMPointer = set_svm_argument;
    layer->clSetKernelExecInfo = set_exec_info;
    layer->clEnqueueNDRangeKernel = enqueue_kernel;
    layer->clEnqueueTask = enqueue_task;
    layer->clEnqueueNativeKernel = enqueue_native;
}
