/* Small OpenCL programs: `opencl_cases NAME` runs one, and `opencl_cases NAME mended` its form without the fault. */
#include "device.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 256, BYTES = COUNT * sizeof(cl_int), SIDE = 16, THREADS = 4, ROUNDS = 200 };

static const char source[] =
    "#define I get_global_id(0)\n"
    "kernel void set(global int *out, int n) { if (I < n) out[I] = 1; }\n"
    "kernel void set_if(global int *out, int flag) { if (flag) out[I] = 1; }\n"
    "kernel void scatter(global int *out, int n) { out[I % 4 + I / 4 % 4 * 8 + I / 16 * 64] = n; }\n"
    "kernel void paint(write_only image2d_t out, int y) { write_imageui(out, (int2)(I, y), (uint4)(1)); }\n"
    "kernel void swap(global int *out, int n) { for (int old = *out; atomic_cmpxchg(out, old, old + n) != old;)\n"
    "    old = *(volatile global int *)out; }\n"
    "kernel void idle(void) {}\n";

static bool is_mended;
static cl_command_queue first, second;
static cl_mem buffer;
static cl_event event;
static cl_int host[COUNT];
static sem_t woken;

/* The wait that the faulty form lacks. */
#define WAIT_IF_MENDED is_mended, is_mended ? &event : NULL, NULL
#define NO_EVENTS 0, NULL, NULL
#define GIVES_EVENT 0, NULL, &event

static cl_kernel new_kernel(cl_program program, const char *name, cl_mem memory, cl_int number)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory));
    OK(clSetKernelArg(kernel, 1, sizeof number, &number));
    return kernel;
}

static cl_kernel usual_kernel(const char *name, cl_mem memory, cl_int number)
{
    return new_kernel(new_program(source, NULL), name, memory, number);
}

static void launch(cl_command_queue queue, cl_kernel kernel, size_t size)
{
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, GIVES_EVENT));
    OK(clReleaseKernel(kernel));
}

static void fill(cl_command_queue queue, cl_mem memory)
{
    OK(clEnqueueFillBuffer(queue, memory, "", 1, 0, BYTES, GIVES_EVENT));
}

static void read_back(cl_mem memory)
{
    OK(clEnqueueReadBuffer(second, memory, CL_TRUE, 0, BYTES, host, WAIT_IF_MENDED));
}

static void guarded_kernel(void)
{
    launch(first, usual_kernel("set", buffer, COUNT), COUNT);
    read_back(buffer);
}

/* Each kernel of $SOURCE races with a read of its buffer. */
static void given_kernels(void)
{
    const char *text = getenv("SOURCE"), *number = getenv("NUMBER");
    if (!text || !number)
        exit(EXIT_BROKEN);
    cl_kernel kernels[COUNT];
    cl_uint count;
    OK(clCreateKernelsInProgram(new_program(text, NULL), COUNT, kernels, &count));
    for (cl_uint i = 0; i < count; i++) {
        cl_mem own = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, (cl_int[COUNT]){0}, NULL);
        OK(clSetKernelArg(kernels[i], 0, sizeof(cl_mem), &own));
        OK(clSetKernelArg(kernels[i], 1, sizeof(cl_int), &(cl_int){(cl_int)strtol(number, NULL, 10)}));
        OK(clEnqueueNDRangeKernel(first, kernels[i], 1, &(size_t){8}, &(size_t){SIDE}, &(size_t){4}, NO_EVENTS));
        read_back(own);
    }
}

static void flag_is_off(void)
{
    launch(first, usual_kernel("set_if", buffer, 0), COUNT);
    read_back(buffer);
}

static void scattered_kernel(void)
{
    launch(first, usual_kernel("scatter", buffer, 0), 4 * SIDE);
    OK(clEnqueueFillBuffer(second, buffer, "", 1, 4 * sizeof(cl_int), 4 * sizeof(cl_int), WAIT_IF_MENDED));
}

static void compare_and_swap(void)
{
    launch(first, usual_kernel("swap", buffer, 1), SIDE);
    if (is_mended)
        OK(clFinish(first));
    launch(second, usual_kernel("swap", buffer, 1), SIDE);
}

static void cloned_kernel(void)
{
    cl_kernel original = usual_kernel("set", buffer, COUNT), clone = clCloneKernel(original, NULL);
    cl_mem other = new_buffer(BYTES);
    OK(clSetKernelArg(original, 0, sizeof(cl_mem), &other));
    OK(clEnqueueTask(first, clone, GIVES_EVENT));
    read_back(buffer);
}

static void linked_program(void)
{
    cl_program part = clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, NULL);
    OK(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    launch(first, new_kernel(clLinkProgram(context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL), "set", buffer, 1), 1);
    read_back(buffer);
}

static void cached_binary(void)
{
    cl_program program = new_program("kernel void set(global int *out, int n) { *out = n; }", NULL);
    size_t size;
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    launch(first, new_kernel(program, "set", buffer, 1), 1);
    read_back(buffer);
}

static void program_variable(void)
{
    cl_program program =
        new_program("global int total; kernel void add(global int *unused, int n) { total += n; }", "-cl-std=CL2.0");
    launch(first, new_kernel(program, "add", buffer, 1), 1);
    launch(is_mended ? first : second, new_kernel(program, "add", buffer, 1), 1);
}

static void do_nothing(void *arguments)
{
    (void)arguments;
}

static void native_kernel(void)
{
    cl_mem argument = buffer;
    OK(clEnqueueNativeKernel(first, do_nothing, &argument, sizeof(cl_mem), 1, &buffer, (const void *[]){&argument},
                             GIVES_EVENT));
    read_back(buffer);
}

static void image_kernel(void)
{
    cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE});
    launch(first, usual_kernel("paint", image, 3), SIDE);
    OK(clEnqueueReadImage(second, image, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){SIDE, SIDE, 1}, 0, 0, host,
                          WAIT_IF_MENDED));
}

static void image_of_buffer(void)
{
    cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, COUNT, .buffer = buffer});
    fill(first, buffer);
    OK(clEnqueueReadImage(second, image, CL_TRUE, (size_t[]){1, 0, 0}, (size_t[]){2, 1, 1}, 0, 0, host,
                          WAIT_IF_MENDED));
}

/* The mended form copies to the next layer. */
static void mapped_image_layer(void)
{
    const cl_image_desc layers = {CL_MEM_OBJECT_IMAGE1D_ARRAY, SIDE, .image_array_size = 4};
    cl_mem image = new_image(layers);
    size_t origin[] = {0, 1, 0}, region[] = {SIDE, 1, 1}, row_pitch, slice_pitch;
    void *pointer = clEnqueueMapImage(first, image, CL_TRUE, CL_MAP_READ, origin, region, &row_pitch, &slice_pitch,
                                      NO_EVENTS, NULL);
    OK(clEnqueueCopyImage(first, new_image(layers), image, origin, (size_t[]){0, 1 + is_mended, 0}, region, NO_EVENTS));
    OK(clEnqueueUnmapMemObject(first, image, pointer, NO_EVENTS));
}

static void pinned_memory(void)
{
    cl_mem pinned = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, host, NULL);
    void *pointer = clEnqueueMapBuffer(second, pinned, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS, NULL);
    OK(clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, BYTES, pointer, GIVES_EVENT));
    OK(clEnqueueUnmapMemObject(second, pinned, pointer, WAIT_IF_MENDED));
}

static void unmap_overtakes_map(void)
{
    void *pointer = clEnqueueMapBuffer(first, buffer, CL_FALSE, CL_MAP_READ, 0, BYTES, GIVES_EVENT, NULL);
    /* Drivers do not survive the race itself, so it is ordered in a way that OpenCL does not promise. */
    OK(clFlush(first));
    usleep(100000);
    OK(clEnqueueUnmapMemObject(second, buffer, pointer, WAIT_IF_MENDED));
}

static void never_unmapped(void)
{
    for (size_t start = 1; start < 3; start++) {
        cl_mem view = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES / 2, host + COUNT / 4 / start, NULL);
        EXPECT(clEnqueueMapBuffer(first, view, CL_TRUE, CL_MAP_WRITE, 0, BYTES / 2, NO_EVENTS, NULL));
        OK(clReleaseMemObject(view));
    }
    void *block = clSVMAlloc(context, 0, BYTES, 0);
    OK(clEnqueueSVMMap(first, CL_TRUE, CL_MAP_WRITE, block, BYTES, NO_EVENTS));
    clSVMFree(context, block);
}

static void copy_at_creation(void)
{
    OK(clEnqueueReadBuffer(first, buffer, is_mended, 0, BYTES, host, NO_EVENTS));
    EXPECT(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, host, NULL));
}

static void migration(void)
{
    OK(clEnqueueMigrateMemObjects(first, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, GIVES_EVENT));
    read_back(buffer);
}

static void release_waits(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        cl_mem brief = new_buffer(BYTES);
        fill(i % 2 ? first : second, brief);
        OK(clReleaseEvent(event));
        OK(clReleaseMemObject(brief));
    }
}

static void *filled_svm(void)
{
    void *block = clSVMAlloc(context, 0, BYTES, 0);
    OK(clEnqueueSVMMemFill(first, block, "", 1, BYTES, GIVES_EVENT));
    OK(clFlush(first));
    usleep(100000);
    return block;
}

static void svm_free(void)
{
    void *block = filled_svm();
    if (is_mended)
        OK(clWaitForEvents(1, &event));
    clSVMFree(context, block);
    /* It likely gets the block's address. */
    OK(clEnqueueReadBuffer(second, buffer, CL_TRUE, 0, BYTES, aligned_alloc(BYTES, BYTES), NO_EVENTS));
}

static void svm_enqueued_free(void)
{
    OK(clEnqueueSVMFree(second, 1, (void *[]){filled_svm()}, NULL, NULL, WAIT_IF_MENDED));
}

static void free_blocks(cl_command_queue queue, cl_uint count, void **pointers, void *data)
{
    (void)queue, (void)count, (void)data;
    clSVMFree(context, *pointers);
}

static void svm_free_function(void)
{
    OK(clEnqueueSVMFree(second, 1, (void *[]){filled_svm()}, free_blocks, NULL, WAIT_IF_MENDED));
    OK(clFinish(second));
}

static void buffer_of_svm(void)
{
    read_back(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, filled_svm(), NULL));
}

static void svm_migration(void)
{
    OK(clEnqueueSVMMigrateMem(second, 1, (const void *[]){filled_svm()}, NULL, 0, WAIT_IF_MENDED));
}

static void svm_while_mapped(void)
{
    void *block = filled_svm();
    OK(clEnqueueSVMMap(first, CL_TRUE, is_mended ? CL_MAP_READ : CL_MAP_WRITE, block, BYTES, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(first, CL_TRUE, host, block, BYTES, NO_EVENTS));
    OK(clEnqueueSVMUnmap(first, block, NO_EVENTS));
}

static void svm_indirect(void)
{
    cl_kernel kernel = usual_kernel("set", buffer, 1);
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), (void *[]){filled_svm()}));
    launch(is_mended ? first : second, kernel, 1);
}

static void wake(cl_event done, cl_int status, void *data)
{
    (void)done, (void)status, (void)data;
    sem_post(&woken);
}

static void callback_wakes_host(void)
{
    fill(first, buffer);
    OK(clSetEventCallback(event, CL_COMPLETE, wake, NULL));
    OK(clFlush(first));
    sem_wait(&woken);
    read_back(buffer);
}

static void callback_of_kernel(void)
{
    launch(first, usual_kernel("set", buffer, COUNT), COUNT);
    OK(clSetEventCallback(event, CL_COMPLETE, wake, NULL));
    OK(clFinish(first));
    sem_wait(&woken);
}

static void svm_if_offered(void)
{
    fill(first, buffer);
    clSVMFree(context, clSVMAlloc(context, 0, BYTES, 0));
}

static void set_user_event(cl_event done, cl_int status, void *user_event)
{
    (void)done, (void)status;
    OK(clSetUserEventStatus(user_event, CL_COMPLETE));
}

static void callback_sets_user_event(void)
{
    cl_event user_event = clCreateUserEvent(context, NULL);
    OK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, BYTES, host, 1, &user_event, NULL));
    fill(first, buffer);
    OK(clSetEventCallback(event, CL_COMPLETE, set_user_event, user_event));
    OK(clFlush(first));
}

static void user_event_never_set(void)
{
    event = clCreateUserEvent(context, NULL);
    OK(clEnqueueReadBuffer(new_queue(false), buffer, CL_FALSE, 0, BYTES, host, 1, &event, NULL));
    if (is_mended)
        OK(clSetUserEventStatus(event, CL_COMPLETE));
}

/* The refused command neither reads nor hands its wait on to the next. */
static void refused_command(void)
{
    fill(first, buffer);
    cl_event untouched = NULL;
    EXPECT(clEnqueueReadBuffer(second, buffer, CL_TRUE, 1, BYTES, host, 1, &event, &untouched) == CL_INVALID_VALUE);
    EXPECT(!untouched);
    EXPECT(clEnqueueReadBuffer(second, NULL, CL_TRUE, 0, BYTES, host, NO_EVENTS) == CL_INVALID_MEM_OBJECT);
    EXPECT(clEnqueueReadBuffer(NULL, buffer, CL_TRUE, 0, BYTES, host, NO_EVENTS) == CL_INVALID_COMMAND_QUEUE);
    EXPECT(clEnqueueReadBuffer(second, buffer, CL_TRUE, 0, BYTES, host, 1, NULL, NULL) == CL_INVALID_EVENT_WAIT_LIST);
    EXPECT(clSetEventCallback(event, CL_COMPLETE, NULL, NULL) == CL_INVALID_VALUE);
    EXPECT(clBuildProgram(NULL, 0, NULL, NULL, NULL, NULL) == CL_INVALID_PROGRAM);
    cl_int status;
    EXPECT(!clEnqueueMapBuffer(second, buffer, CL_TRUE, CL_MAP_READ, 1, BYTES, NO_EVENTS, &status));
    EXPECT(status == CL_INVALID_VALUE);
    read_back(buffer);
}

static void old_barrier(void)
{
    cl_command_queue queue = new_queue(true);
    fill(queue, buffer);
    OK(is_mended ? clEnqueueBarrier(queue) : clEnqueueMarker(queue, &event));
    fill(queue, buffer);
    OK(clFinish(queue));
}

/* The mended form only asks for the functions. */
static void command_buffer(void)
{
    clCreateCommandBufferKHR_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
    clCommandFillBufferKHR_fn add = clGetExtensionFunctionAddressForPlatform(platform, "clCommandFillBufferKHR");
    fill(first, buffer);
    if (!is_mended)
        OK(add(create(1, &second, NULL, NULL), NULL, buffer, "", 1, 0, BYTES, 0, NULL, NULL, NULL));
}

static void *work(void *unused)
{
    cl_mem own = new_buffer(BYTES);
    cl_command_queue queue = new_queue(false);
    cl_int numbers[COUNT];
    for (int i = 0; i < ROUNDS; i++) {
        cl_event filled;
        OK(clEnqueueFillBuffer(first, own, "", 1, 0, BYTES, 0, NULL, &filled));
        OK(clEnqueueReadBuffer(queue, own, CL_TRUE, 0, BYTES, numbers, 1, &filled, NULL));
        OK(clReleaseEvent(filled));
    }
    return unused;
}

static void many_threads(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* The user event holds nothing back. */
static void killed(void)
{
    EXPECT(clCreateUserEvent(context, NULL));
    launch(first, usual_kernel("set", buffer, COUNT), COUNT);
    OK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, BYTES, host, WAIT_IF_MENDED));
    raise(SIGKILL);
}

/* It would have waited for the fill before it set the event. */
static void killed_before_user_event(void)
{
    cl_event user_event = clCreateUserEvent(context, NULL);
    OK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, BYTES, host, 1, &user_event, NULL));
    fill(first, buffer);
    raise(SIGKILL);
}

static void child_process(void)
{
    fill(first, buffer);
    OK(clFinish(first));
    if (!fork())
        execl("/proc/self/exe", "child", "guarded_kernel", is_mended ? "mended" : NULL, NULL);
    wait(NULL);
}

/* Oclgrind has no threads between kernels, so it works in a forked child. */
static void forked_child(void)
{
    fill(first, buffer);
    OK(clFinish(first));
    if (fork())
        wait(NULL);
    else
        guarded_kernel();
}

static void empty_kernels(void)
{
    enum { LAUNCHES = 20000 };
    cl_kernel kernel = clCreateKernel(new_program(source, NULL), "idle", NULL);
    for (int i = 0; i < (is_mended ? 1 : LAUNCHES); i++)
        OK(clEnqueueNDRangeKernel(first, kernel, 1, NULL, &(size_t){1}, NULL, NO_EVENTS));
}

static long resident_pages(void)
{
    char text[BUFSIZ] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fgets(text, sizeof text, file));
    fclose(file);
    strtol(text, &rest, 10);
    return strtol(rest, NULL, 10);
}

/* Prints by how many KiB the process grew while it made and released many objects. */
static void short_lived_objects(void)
{
    long start = 0;
    for (int i = 0; i < ROUNDS; i++) {
        release_waits();
        OK(clFinish(first));
        OK(clFinish(second));
        start = i == ROUNDS / 4 ? resident_pages() : start;
    }
    printf("%ld\n", (resident_pages() - start) * (sysconf(_SC_PAGESIZE) >> 10));
}

#define CASE(name)  \
    {               \
#name, name \
    }
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(guarded_kernel),
    CASE(given_kernels),
    CASE(flag_is_off),
    CASE(scattered_kernel),
    CASE(compare_and_swap),
    CASE(cloned_kernel),
    CASE(linked_program),
    CASE(cached_binary),
    CASE(program_variable),
    CASE(native_kernel),
    CASE(image_kernel),
    CASE(image_of_buffer),
    CASE(mapped_image_layer),
    CASE(pinned_memory),
    CASE(unmap_overtakes_map),
    CASE(never_unmapped),
    CASE(copy_at_creation),
    CASE(migration),
    CASE(release_waits),
    CASE(svm_free),
    CASE(svm_enqueued_free),
    CASE(svm_free_function),
    CASE(buffer_of_svm),
    CASE(svm_migration),
    CASE(svm_while_mapped),
    CASE(svm_indirect),
    CASE(callback_wakes_host),
    CASE(callback_of_kernel),
    CASE(svm_if_offered),
    CASE(callback_sets_user_event),
    CASE(user_event_never_set),
    CASE(refused_command),
    CASE(old_barrier),
    CASE(command_buffer),
    CASE(many_threads),
    CASE(killed),
    CASE(killed_before_user_event),
    CASE(child_process),
    CASE(forked_child),
    CASE(empty_kernels),
    CASE(short_lived_objects),
};

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc > 1 && chosen < sizeof cases / sizeof *cases && strcmp(cases[chosen].name, argv[1]) != 0)
        chosen++;
    EXPECT(argc > 1 && chosen < sizeof cases / sizeof *cases);
    is_mended = argc > 2;
    sem_init(&woken, 0, 0);
    open_device();
    first = new_queue(false);
    second = new_queue(false);
    buffer = new_buffer(BYTES);
    cases[chosen].run();
    OK(clFinish(first));
    OK(clFinish(second));
    return EXIT_SUCCESS;
}
