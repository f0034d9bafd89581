/* Command queues, markers and barriers. */
#include "opencl/calls.h"
#include "opencl/order.h"

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int *error)
{
    return track_queue(real.clCreateCommandQueue(context, device, properties, error));
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *properties, cl_int *error)
{
    return track_queue(real.clCreateCommandQueueWithProperties(context, device, properties, error));
}

static cl_int retain_queue(cl_command_queue queue)
{
    return count_retain(OBJECT_QUEUE, queue, real.clRetainCommandQueue(queue));
}

static cl_int release_queue(cl_command_queue queue)
{
    count_release(OBJECT_QUEUE, queue);
    return real.clReleaseCommandQueue(queue);
}

static cl_int finish(cl_command_queue handle)
{
    lock_layer();
    struct queue *queue = hold_object(find_object(OBJECT_QUEUE, handle));
    struct mark end = queue ? queue_end(queue) : (struct mark){0};
    unlock_layer();

    cl_int status = real.clFinish(handle);
    lock_layer();
    if (queue && status == CL_SUCCESS)
        host_waits_for_queue(queue, end);
    drop_object(queue);
    unlock_layer();
    return status;
}

/* OpenCL 1.0: a change between in order and out of order blocks until the queue is empty. */
static cl_int set_queue_property(cl_command_queue handle, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old)
{
    cl_int status = real.clSetCommandQueueProperty(handle, properties, enable, old);
    lock_layer();
    struct queue *queue = find_object(OBJECT_QUEUE, handle);
    if (queue && status == CL_SUCCESS && properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
        queue->is_out_of_order != !!enable) {
        host_waits_for_queue(queue, queue_end(queue));
        queue->is_out_of_order = enable;
        queue->loose_end_count = 0;
    }
    unlock_layer();
    return status;
}

static cl_int end_marker(struct command *command, cl_int status, const cl_event *event)
{
    is_accepted(command, status);
    return end_command(command, false, event);
}

static cl_int marker_with_wait_list(cl_command_queue queue, EVENT_PARAMETERS)
{
    struct command command =
        begin_marker("clEnqueueMarkerWithWaitList", queue, wait_count, wait_list, wait_count ? 0 : AFTER_ALL_COMMANDS);
    return end_marker(&command, real.clEnqueueMarkerWithWaitList(queue, EVENT_ARGUMENTS), event);
}

static cl_int barrier_with_wait_list(cl_command_queue queue, EVENT_PARAMETERS)
{
    struct command command = begin_marker("clEnqueueBarrierWithWaitList", queue, wait_count, wait_list,
                                          BEFORE_LATER_COMMANDS | (wait_count ? 0 : AFTER_ALL_COMMANDS));
    return end_marker(&command, real.clEnqueueBarrierWithWaitList(queue, EVENT_ARGUMENTS), event);
}

static cl_int marker(cl_command_queue queue, cl_event *event)
{
    struct command command = begin_marker("clEnqueueMarker", queue, 0, NULL, AFTER_ALL_COMMANDS);
    return end_marker(&command, real.clEnqueueMarker(queue, event), event);
}

static cl_int barrier(cl_command_queue queue)
{
    struct command command =
        begin_marker("clEnqueueBarrier", queue, 0, NULL, AFTER_ALL_COMMANDS | BEFORE_LATER_COMMANDS);
    return end_marker(&command, real.clEnqueueBarrier(queue), NULL);
}

static cl_int enqueue_wait(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
    struct command command =
        begin_marker("clEnqueueWaitForEvents", queue, wait_count, wait_list, BEFORE_LATER_COMMANDS);
    return end_marker(&command, real.clEnqueueWaitForEvents(queue, wait_count, wait_list), NULL);
}

void intercept_queues(cl_icd_dispatch *layer)
{
    layer->clCreateCommandQueue = create_queue;
    layer->clCreateCommandQueueWithProperties = create_queue_with_properties;
    layer->clRetainCommandQueue = retain_queue;
    layer->clReleaseCommandQueue = release_queue;
    layer->clSetCommandQueueProperty = set_queue_property;
    layer->clFinish = finish;
    layer->clEnqueueMarkerWithWaitList = marker_with_wait_list;
    layer->clEnqueueBarrierWithWaitList = barrier_with_wait_list;
    layer->clEnqueueMarker = marker;
    layer->clEnqueueBarrier = barrier;
    layer->clEnqueueWaitForEvents = enqueue_wait;
}
