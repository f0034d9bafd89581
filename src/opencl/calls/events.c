/* How the host waits for events, asks about them, is called back by them and sets them. */
#include "opencl/calls.h"
#include "opencl/exact.h"
#include "opencl/order.h"
#include "opencl/sites.h"

static const depv_doubt failure_doubt = {"only a wait for a command that failed orders them",
                                         "mend the error of that command"};
static const depv_doubt profiling_doubt = {
    "only clGetEventProfilingInfo orders them, which a program may call without heeding its result",
    "wait for the event with clWaitForEvents"};

static cl_int retain_event(cl_event event)
{
    return count_retain(OBJECT_EVENT, event, real.clRetainEvent(event));
}

static cl_int release_event(cl_event event)
{
    count_release(OBJECT_EVENT, event);
    return real.clReleaseEvent(event);
}

static void record_wait(cl_uint count, const cl_event *handles, const depv_doubt *doubt)
{
    lock_layer();
    for (cl_uint i = 0; i < count; i++) {
        struct event *event = find_object(OBJECT_EVENT, handles[i]);
        if (event)
            host_waits_for_event(event, doubt);
        else
            REPORT_GAP(DEPV_GAP_ORDER, "the host waited for an event that no call of OpenCL 3.0 made");
    }
    unlock_layer();
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    cl_int status = real.clWaitForEvents(count, events);
    if (status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        record_wait(count, events, status == CL_SUCCESS ? NULL : &failure_doubt);
    return status;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *size_ret)
{
    cl_int status = real.clGetEventInfo(event, name, size, value, size_ret), execution = CL_QUEUED;
    if (status == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value)
        memcpy(&execution, value, sizeof execution);
    if (execution <= CL_COMPLETE)
        record_wait(1, &event, execution == CL_COMPLETE ? NULL : &failure_doubt);
    return status;
}

/* It fails until the command is complete, so a program can poll with it. */
static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_ret)
{
    cl_int status = real.clGetEventProfilingInfo(event, name, size, value, size_ret);
    if (status == CL_SUCCESS)
        record_wait(1, &event, &profiling_doubt);
    return status;
}

typedef void CL_CALLBACK event_callback(cl_event event, cl_int status, void *data);

struct callback {
    event_callback *function;
    void *data;
    struct event *event;
    cl_int awaited_status;
    struct mark registration;
};

static void discard_callback(struct callback *callback)
{
    lock_layer();
    drop_object(callback->event);
    unlock_layer();
    free(callback);
}

static void CL_CALLBACK call_back(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    lock_layer();
    struct mark cause = callback->event ? callback->event->mark : (struct mark){0};
    /* That a command has started shows only that what it waits for has ended. */
    if (callback->awaited_status != CL_COMPLETE) {
        host_waits_for(cause, &callback_doubt);
        cause.is_set = false;
    }
    unlock_layer();
    struct mark outer = enter_callback(cause, callback->registration);
    callback->function(event, status, callback->data);
    leave_callback(outer);
    discard_callback(callback);
}

static cl_int set_event_callback(cl_event event, cl_int awaited_status, event_callback *function, void *data)
{
    struct callback *callback = function ? allocate(sizeof *callback) : NULL;
    if (!callback)
        return real.clSetEventCallback(event, awaited_status, function, data);
    lock_layer();
    *callback =
        (struct callback){function, data, hold_object(find_object(OBJECT_EVENT, event)), awaited_status, host_mark()};
    unlock_layer();
    /* Oclgrind never calls back for an event that has ended, and the layer has it run kernels early. */
    cl_int execution = CL_QUEUED;
    if (is_simulated() && callback->event && awaited_status >= CL_COMPLETE && awaited_status <= CL_SUBMITTED)
        real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof execution, &execution, NULL);
    if (execution <= CL_COMPLETE) {
        call_back(event, execution, callback);
        return CL_SUCCESS;
    }
    cl_int status = real.clSetEventCallback(event, awaited_status, call_back, callback);
    if (status != CL_SUCCESS)
        discard_callback(callback);
    return status;
}

static cl_event create_user_event(cl_context context, cl_int *error)
{
    static uint64_t user_event_count;
    cl_event handle = real.clCreateUserEvent(context, error);
    int32_t site = call_site("clCreateUserEvent");
    lock_layer();
    struct event *event = add_object(OBJECT_EVENT, handle, sizeof *event);
    if (event) {
        event->signal = ++user_event_count;
        event->site = site;
    }
    unlock_layer();
    return handle;
}

/* It is recorded first, since the commands that it lets go may end, and be waited for, before it returns. */
static cl_int set_user_event_status(cl_event handle, cl_int execution)
{
    int32_t site = call_site("clSetUserEventStatus");
    lock_layer();
    struct event *event = find_object(OBJECT_EVENT, handle);
    if (event && event->signal && execution <= CL_COMPLETE) {
        if (event->mark.is_set && execution != CL_COMPLETE)
            REPORT_GAP(DEPV_GAP_ORDER, "a user event was set to an error, so which commands ran is up to the driver");
        set_user_event(event, host_task(site));
    }
    unlock_layer();
    cl_int status = real.clSetUserEventStatus(handle, execution);
    simulate_waiting_kernels();
    return status;
}

void intercept_events(cl_icd_dispatch *layer)
{
    layer->clRetainEvent = retain_event;
    layer->clReleaseEvent = release_event;
    layer->clWaitForEvents = wait_for_events;
    layer->clGetEventInfo = get_event_info;
    layer->clGetEventProfilingInfo = get_profiling_info;
    layer->clSetEventCallback = set_event_callback;
    layer->clCreateUserEvent = create_user_event;
    layer->clSetUserEventStatus = set_user_event_status;
}
