/*
 * Runs the OpenCL programs on its standard input, one call to a line:
 *
 *     NAME QUEUE IS_BLOCKING WAIT_COUNT EVENT... NUMBER...
 *
 * An event is the number of the line that made it, counted from the last `begin`. test_opencl_model.py writes them.
 */
#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUES = 3, BUFFERS = 3, BYTES = 1024, SIDE = 8, ROW = 16, SLICE = 128, MOST_LINES = 256, MOST_NUMBERS = 16 };

static const char source[] = "kernel void move(global int *to, global int *from, int to_stride, int from_stride)"
                             "{ size_t i = get_global_id(0); to[i * to_stride] = from[i * from_stride] + 1; }"
                             "kernel void count(global int *to, global int *unused, int to_stride, int zero)"
                             "{ atomic_inc(&to[get_global_id(0) * to_stride]); }";

static cl_program program;
static cl_command_queue queues[QUEUES]; /* the last is out of order */
static cl_mem buffers[BUFFERS], image;  /* the last buffer is the second half of the first */
static cl_event events[MOST_LINES];
static void *mapped[MOST_LINES];
static char host[BYTES];

struct call {
    const char *name;
    cl_command_queue queue;
    cl_bool is_blocking;
    cl_uint wait_count;
    cl_event waits[MOST_LINES];
    size_t n[MOST_NUMBERS], line;
};

#define IS(word) (!strcmp(call->name, word))
#define EVENTS call->wait_count, call->wait_count ? call->waits : NULL, &events[call->line]

static void begin(void)
{
    for (int i = 0; i < QUEUES; i++)
        queues[i] = new_queue(i == QUEUES - 1);
    buffers[0] = new_buffer(BYTES);
    buffers[1] = new_buffer(BYTES);
    buffers[2] = new_sub_buffer(buffers[0], BYTES / 2, BYTES / 2);
    image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE, 2});
}

static void end(void)
{
    for (int i = 0; i < QUEUES; i++)
        OK(clFinish(queues[i]));
    for (int i = 0; i < MOST_LINES; i++)
        if (events[i])
            OK(clReleaseEvent(events[i]));
    memset(events, 0, sizeof events);
    for (int i = BUFFERS; i--;)
        OK(clReleaseMemObject(buffers[i]));
    OK(clReleaseMemObject(image));
    for (int i = 0; i < QUEUES; i++)
        OK(clReleaseCommandQueue(queues[i]));
}

static cl_int run_kernel(struct call *call)
{
    const size_t *n = call->n;
    const cl_int strides[] = {(cl_int)n[2], (cl_int)n[3]};
    cl_kernel kernel = clCreateKernel(program, call->name, NULL);
    for (cl_uint i = 0; i < 2; i++) {
        OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[n[i]]));
        OK(clSetKernelArg(kernel, 2 + i, sizeof *strides, &strides[i]));
    }
    OK(clEnqueueNDRangeKernel(call->queue, kernel, 1, &n[4], &n[5], &(size_t){1}, EVENTS));
    return clReleaseKernel(kernel);
}

static cl_int use_buffers(struct call *call)
{
    const size_t *n = call->n;
    cl_command_queue queue = call->queue;
    cl_mem buffer = buffers[n[0]];
    cl_int status = CL_INVALID_OPERATION;
    if (IS("read"))
        return clEnqueueReadBuffer(queue, buffer, call->is_blocking, n[1], n[2], host + n[3], EVENTS);
    if (IS("write"))
        return clEnqueueWriteBuffer(queue, buffer, call->is_blocking, n[1], n[2], host + n[3], EVENTS);
    if (IS("fill"))
        return clEnqueueFillBuffer(queue, buffer, "", 1, n[1], n[2], EVENTS);
    if (IS("copy"))
        return clEnqueueCopyBuffer(queue, buffer, buffers[n[3]], n[1], n[4], n[2], EVENTS);
    if (IS("read_rect"))
        return clEnqueueReadBufferRect(queue, buffer, call->is_blocking, n + 1, n + 7, n + 4, ROW, SLICE, 2 * ROW,
                                       2 * SLICE, host, EVENTS);
    if (IS("write_rect"))
        return clEnqueueWriteBufferRect(queue, buffer, call->is_blocking, n + 1, n + 7, n + 4, ROW, SLICE, 0, 0, host,
                                        EVENTS);
    if (IS("copy_rect"))
        return clEnqueueCopyBufferRect(queue, buffer, buffers[n[10]], n + 1, n + 7, n + 4, ROW, SLICE, ROW, SLICE,
                                       EVENTS);
    if (IS("unmap"))
        return clEnqueueUnmapMemObject(queue, buffer, mapped[n[1]], EVENTS);
    if (IS("map"))
        mapped[call->line] =
            clEnqueueMapBuffer(queue, buffer, CL_TRUE, n[3] ? CL_MAP_WRITE : CL_MAP_READ, n[1], n[2], EVENTS, &status);
    return IS("map") ? status : run_kernel(call);
}

static cl_int use_image(struct call *call)
{
    const size_t *n = call->n;
    if (IS("image_read"))
        return clEnqueueReadImage(call->queue, image, call->is_blocking, n, n + 3, 0, 0, host + n[6], EVENTS);
    if (IS("image_write"))
        return clEnqueueWriteImage(call->queue, image, call->is_blocking, n, n + 3, 0, 0, host + n[6], EVENTS);
    if (IS("image_fill"))
        return clEnqueueFillImage(call->queue, image, (const cl_uint[4]){0}, n, n + 3, EVENTS);
    if (IS("image_to_buffer"))
        return clEnqueueCopyImageToBuffer(call->queue, image, buffers[n[7]], n, n + 3, n[6], EVENTS);
    return clEnqueueCopyBufferToImage(call->queue, buffers[n[7]], image, n[6], n, n + 3, EVENTS);
}

static cl_int poll(struct call *call)
{
    OK(clFlush(call->queue));
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
        OK(clGetEventInfo(events[call->n[0]], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return CL_SUCCESS;
}

static cl_int play(struct call *call)
{
    cl_int status = CL_SUCCESS;
    if (IS("begin"))
        begin();
    else if (IS("end"))
        end();
    else if (IS("user_event"))
        events[call->line] = clCreateUserEvent(context, &status);
    else if (IS("set"))
        status = clSetUserEventStatus(events[call->n[0]], CL_COMPLETE);
    else if (IS("finish"))
        status = clFinish(call->queue);
    else if (IS("wait"))
        status = clWaitForEvents(1, &events[call->n[0]]);
    else if (IS("poll"))
        status = poll(call);
    else if (IS("marker"))
        status = clEnqueueMarkerWithWaitList(call->queue, EVENTS);
    else if (IS("barrier"))
        status = clEnqueueBarrierWithWaitList(call->queue, EVENTS);
    else if (!IS("nothing"))
        status = strstr(call->name, "image") ? use_image(call) : use_buffers(call);
    return status;
}

int main(void)
{
    open_device();
    program = new_program(source, NULL);
    struct call call = {0};
    for (char text[BUFSIZ], *rest; fgets(text, sizeof text, stdin); call.line++) {
        call.name = strtok_r(text, " ", &rest);
        call.line = strcmp(call.name, "begin") ? call.line : 0;
        call.queue = queues[strtoul(rest, &rest, 10)];
        call.is_blocking = (cl_bool)strtoul(rest, &rest, 10);
        call.wait_count = (cl_uint)strtoul(rest, &rest, 10);
        for (cl_uint i = 0; i < call.wait_count; i++)
            call.waits[i] = events[strtoul(rest, &rest, 10)];
        for (int i = 0; i < MOST_NUMBERS; i++)
            call.n[i] = strtoul(rest, &rest, 10);
        expect(play(&call) == CL_SUCCESS, call.name, (int)call.line);
    }
    return EXIT_SUCCESS;
}
