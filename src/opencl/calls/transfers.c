/* Reads, writes, copies, fills and migrations of buffers and images. All of them are exact. */
#include "opencl/calls.h"
#include "opencl/memory.h"
#include "opencl/order.h"

static void access_buffer(depv_task task, depv_access access, cl_mem handle, size_t offset, size_t size)
{
    const struct memory *buffer = use_memory(handle);
    if (buffer)
        record_span(task, access, (struct span){buffer->span.address + offset, size});
}

static void access_rectangle(depv_task task, depv_access access, cl_mem handle, const size_t *origin,
                             const size_t *region, size_t row_pitch, size_t slice_pitch)
{
    const struct memory *buffer = use_memory(handle);
    if (buffer)
        record_box(task, access, make_box(buffer->span.address, origin, region, 1, row_pitch, slice_pitch));
}

static const struct memory *access_image(depv_task task, depv_access access, cl_mem handle, const size_t *origin,
                                         const size_t *region)
{
    const struct memory *image = use_memory(handle);
    if (image)
        record_box(task, access, image_box(image, origin, region));
    return image;
}

static depv_access opposite(depv_access access)
{
    return access == DEPV_READ ? DEPV_WRITE : DEPV_READ;
}

/* In these, `access` is to the image, and the other side gets the opposite. */
static void transfer_image(depv_task task, depv_access access, cl_mem handle, const size_t *origin,
                           const size_t *region, size_t row_pitch, size_t slice_pitch, const void *pointer)
{
    const struct memory *image = access_image(task, access, handle, origin, region);
    if (image)
        record_box(task, opposite(access),
                   host_image_box(image, host_address(pointer), region, row_pitch, slice_pitch));
}

static void copy_with_buffer(depv_task task, depv_access access, cl_mem handle, const size_t *origin,
                             const size_t *region, cl_mem buffer, size_t offset)
{
    const struct memory *image = access_image(task, access, handle, origin, region);
    if (image)
        access_buffer(task, opposite(access), buffer, offset, box_size(host_image_box(image, 0, region, 0, 0)));
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                          void *pointer, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueReadBuffer", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueReadBuffer(queue, buffer, is_blocking, offset, size, pointer, EVENT_ARGUMENTS))) {
        access_buffer(command.task, DEPV_READ, buffer, offset, size);
        record_span(command.task, DEPV_WRITE, (struct span){host_address(pointer), size});
    }
    return end_command(&command, is_blocking, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                           const void *pointer, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueWriteBuffer", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueWriteBuffer(queue, buffer, is_blocking, offset, size, pointer, EVENT_ARGUMENTS))) {
        access_buffer(command.task, DEPV_WRITE, buffer, offset, size);
        record_span(command.task, DEPV_READ, (struct span){host_address(pointer), size});
    }
    return end_command(&command, is_blocking, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t size, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueCopyBuffer", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, EVENT_ARGUMENTS))) {
        access_buffer(command.task, DEPV_READ, from, from_offset, size);
        access_buffer(command.task, DEPV_WRITE, to, to_offset, size);
    }
    return end_command(&command, false, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueFillBuffer", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, EVENT_ARGUMENTS)))
        access_buffer(command.task, DEPV_WRITE, buffer, offset, size);
    return end_command(&command, false, event);
}

/* What the two sides of a rectangle's read or write have in common. */
#define RECTANGLE_PARAMETERS                                                                                     \
    const size_t *origin, const size_t *host_origin, const size_t *region, size_t row_pitch, size_t slice_pitch, \
        size_t host_row_pitch, size_t host_slice_pitch
#define RECTANGLE_ARGUMENTS origin, host_origin, region, row_pitch, slice_pitch, host_row_pitch, host_slice_pitch

static void transfer_rectangle(depv_task task, depv_access access, cl_mem buffer, RECTANGLE_PARAMETERS,
                               const void *pointer)
{
    access_rectangle(task, access, buffer, origin, region, row_pitch, slice_pitch);
    record_box(task, opposite(access),
               make_box(host_address(pointer), host_origin, region, 1, host_row_pitch, host_slice_pitch));
}

static cl_int read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, RECTANGLE_PARAMETERS,
                             void *pointer, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueReadBufferRect", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueReadBufferRect(queue, buffer, is_blocking, RECTANGLE_ARGUMENTS, pointer,
                                                           EVENT_ARGUMENTS)))
        transfer_rectangle(command.task, DEPV_READ, buffer, RECTANGLE_ARGUMENTS, pointer);
    return end_command(&command, is_blocking, event);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, RECTANGLE_PARAMETERS,
                              const void *pointer, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueWriteBufferRect", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueWriteBufferRect(queue, buffer, is_blocking, RECTANGLE_ARGUMENTS, pointer,
                                                            EVENT_ARGUMENTS)))
        transfer_rectangle(command.task, DEPV_WRITE, buffer, RECTANGLE_ARGUMENTS, pointer);
    return end_command(&command, is_blocking, event);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                             size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueCopyBufferRect", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row_pitch,
                                                 from_slice_pitch, to_row_pitch, to_slice_pitch, EVENT_ARGUMENTS))) {
        access_rectangle(command.task, DEPV_READ, from, from_origin, region, from_row_pitch, from_slice_pitch);
        access_rectangle(command.task, DEPV_WRITE, to, to_origin, region, to_row_pitch, to_slice_pitch);
    }
    return end_command(&command, false, event);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t *origin,
                         const size_t *region, size_t row_pitch, size_t slice_pitch, void *pointer, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueReadImage", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueReadImage(queue, image, is_blocking, origin, region, row_pitch, slice_pitch,
                                                      pointer, EVENT_ARGUMENTS)))
        transfer_image(command.task, DEPV_READ, image, origin, region, row_pitch, slice_pitch, pointer);
    return end_command(&command, is_blocking, event);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool is_blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, const void *pointer,
                          EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueWriteImage", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueWriteImage(queue, image, is_blocking, origin, region, row_pitch,
                                                       slice_pitch, pointer, EVENT_ARGUMENTS)))
        transfer_image(command.task, DEPV_WRITE, image, origin, region, row_pitch, slice_pitch, pointer);
    return end_command(&command, is_blocking, event);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *to_origin, const size_t *region, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueCopyImage", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, EVENT_ARGUMENTS))) {
        access_image(command.task, DEPV_READ, from, from_origin, region);
        access_image(command.task, DEPV_WRITE, to, to_origin, region);
    }
    return end_command(&command, false, event);
}

static cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                   const size_t *region, size_t offset, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueCopyImageToBuffer", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset, EVENT_ARGUMENTS)))
        copy_with_buffer(command.task, DEPV_READ, image, origin, region, buffer, offset);
    return end_command(&command, false, event);
}

static cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                   const size_t *origin, const size_t *region, EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueCopyBufferToImage", queue, wait_count, wait_list);
    if (is_accepted(&command,
                    real.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region, EVENT_ARGUMENTS)))
        copy_with_buffer(command.task, DEPV_WRITE, image, origin, region, buffer, offset);
    return end_command(&command, false, event);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *color, const size_t origin[3],
                         const size_t region[3], EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueFillImage", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueFillImage(queue, image, color, origin, region, EVENT_ARGUMENTS)))
        access_image(command.task, DEPV_WRITE, image, origin, region);
    return end_command(&command, false, event);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags,
                      EVENT_PARAMETERS)
{
    struct command command = begin_command("clEnqueueMigrateMemObjects", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueMigrateMemObjects(queue, count, objects, flags, EVENT_ARGUMENTS)))
        for (cl_uint i = 0; i < count; i++) {
            const struct memory *memory = use_memory(objects[i]);
            if (memory)
                record_span(command.task, migration_access(flags), memory->span);
        }
    return end_command(&command, false, event);
}

void intercept_transfers(cl_icd_dispatch *layer)
{
    layer->clEnqueueReadBuffer = read_buffer;
    layer->clEnqueueWriteBuffer = write_buffer;
    layer->clEnqueueCopyBuffer = copy_buffer;
    layer->clEnqueueFillBuffer = fill_buffer;
    layer->clEnqueueReadBufferRect = read_rectangle;
    layer->clEnqueueWriteBufferRect = write_rectangle;
    layer->clEnqueueCopyBufferRect = copy_rectangle;
    layer->clEnqueueReadImage = read_image;
    layer->clEnqueueWriteImage = write_image;
    layer->clEnqueueCopyImage = copy_image;
    layer->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    layer->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    layer->clEnqueueFillImage = fill_image;
    layer->clEnqueueMigrateMemObjects = migrate;
}
