/* Creating and releasing buffers, images and pipes. A release waits for the commands that use it, so it is no access.
 */
#include "opencl/calls.h"
#include "opencl/exact.h"
#include "opencl/memory.h"
#include "opencl/order.h"
#include "opencl/sites.h"

#include <stdio.h>

/* Takes the lock, also if it returns NULL. */
static struct memory *begin_memory(const char *call, cl_mem handle, const char *noun, unsigned *count)
{
    int32_t site = call_site(call);
    lock_layer();
    struct memory *memory = add_object(OBJECT_MEMORY, handle, sizeof *memory);
    if (memory) {
        memory->object.empty = forget_memory;
        memory->site = site;
        snprintf(memory->name, sizeof memory->name, "%s %u", noun, ++*count);
    }
    return memory;
}

static void place(struct memory *memory, uint64_t size, cl_mem_flags flags, const void *pointer)
{
    bool is_on_host = flags & CL_MEM_USE_HOST_PTR;
    uint64_t storage = new_storage_address(size);
    memory->span = (struct span){is_on_host ? host_address(pointer) : storage, size};
    memory->has_own_bytes = !is_on_host || memory->span.address == (uintptr_t)pointer;
}

static void place_within(struct memory *memory, cl_mem parent_handle, uint64_t offset, uint64_t size)
{
    struct memory *parent = hold_object(find_object(OBJECT_MEMORY, parent_handle));
    if (!parent) {
        drop_object(memory);
        return;
    }
    memory->object.parent = &parent->object;
    memory->span = (struct span){parent->span.address + offset, size};
}

static cl_mem track_buffer(const char *call, cl_mem handle, cl_mem_flags flags, size_t size, const void *pointer)
{
    static unsigned buffer_count;
    struct memory *memory = begin_memory(call, handle, "buffer", &buffer_count);
    if (memory) {
        place(memory, size, flags, pointer);
        if (flags & CL_MEM_COPY_HOST_PTR)
            record_span(host_task(memory->site), DEPV_READ, (struct span){host_address(pointer), size});
    }
    unlock_layer();
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *pointer, cl_int *error)
{
    return track_buffer("clCreateBuffer", real.clCreateBuffer(context, flags, size, pointer, error), flags, size,
                        pointer);
}

/* OpenCL 3.0 has no properties of its own; those of extensions import memory. */
static void check_properties(cl_mem handle, const cl_mem_properties *properties)
{
    if (handle && properties && *properties)
        REPORT_GAP(DEPV_GAP_ACCESSES, "a memory object has an extension's properties, so it may share its bytes");
}

static cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                            size_t size, void *pointer, cl_int *error)
{
    cl_mem handle = real.clCreateBufferWithProperties(context, properties, flags, size, pointer, error);
    check_properties(handle, properties);
    return track_buffer("clCreateBufferWithProperties", handle, flags, size, pointer);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                                cl_int *error)
{
    static unsigned sub_buffer_count;
    cl_mem handle = real.clCreateSubBuffer(parent, flags, type, info, error);
    struct memory *memory = begin_memory("clCreateSubBuffer", handle, "sub-buffer", &sub_buffer_count);
    const cl_buffer_region *region = info;
    if (memory)
        place_within(memory, parent, region->origin, region->size);
    unlock_layer();
    return handle;
}

static void image_region(const cl_image_desc *image, size_t region[3])
{
    region[0] = image->image_width;
    region[1] = region[2] = 1;
    if (image->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        region[1] = image->image_array_size;
    else if (image->image_type != CL_MEM_OBJECT_IMAGE1D && image->image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        region[1] = image->image_height;
    if (image->image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        region[2] = image->image_array_size;
    else if (image->image_type == CL_MEM_OBJECT_IMAGE3D)
        region[2] = image->image_depth;
}

static void lay_out_image(struct memory *memory, const cl_image_desc *image, cl_mem_flags flags, const void *pointer)
{
    size_t region[3];
    image_region(image, region);
    struct box given =
        host_image_box(memory, host_address(pointer), region, image->image_row_pitch, image->image_slice_pitch);
    if (flags & CL_MEM_COPY_HOST_PTR)
        record_box(host_task(memory->site), DEPV_READ, given);

    const struct memory *parent = find_object(OBJECT_MEMORY, image->buffer);
    struct box stored = given;
    if (parent && parent->pixel_size)
        stored = image_box(parent, NULL, region);
    /* Oclgrind ignores the pitches. */
    else if (is_simulated() || !(image->buffer || flags & CL_MEM_USE_HOST_PTR))
        stored = host_image_box(memory, 0, region, 0, 0);
    memory->row_pitch = stored.row_pitch;
    memory->slice_pitch = stored.slice_pitch;
    if (image->buffer)
        place_within(memory, image->buffer, 0, box_size(stored));
    else
        place(memory, box_size(stored), flags, pointer);
}

static cl_mem track_image(const char *call, cl_mem handle, cl_mem_flags flags, const cl_image_desc *image,
                          const void *pointer)
{
    static unsigned image_count;
    size_t pixel_size;
    if (!handle || real.clGetImageInfo(handle, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL))
        return handle;
    if (image->num_mip_levels > 1)
        REPORT_GAP(DEPV_GAP_ORDER, "an image has mipmaps, which are an extension");
    struct memory *memory = begin_memory(call, handle, "image", &image_count);
    if (memory) {
        memory->type = image->image_type;
        memory->pixel_size = pixel_size;
        lay_out_image(memory, image, flags, pointer);
    }
    unlock_layer();
    return handle;
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *image, void *pointer, cl_int *error)
{
    cl_mem handle = real.clCreateImage(context, flags, format, image, pointer, error);
    return track_image("clCreateImage", handle, flags, image, pointer);
}

static cl_mem create_image_with_properties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                           const cl_image_format *format, const cl_image_desc *image, void *pointer,
                                           cl_int *error)
{
    cl_mem handle = real.clCreateImageWithProperties(context, properties, flags, format, image, pointer, error);
    check_properties(handle, properties);
    return track_image("clCreateImageWithProperties", handle, flags, image, pointer);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t row_pitch, void *pointer, cl_int *error)
{
    cl_mem handle = real.clCreateImage2D(context, flags, format, width, height, row_pitch, pointer, error);
    const cl_image_desc image = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return track_image("clCreateImage2D", handle, flags, &image, pointer);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width,
                              size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void *pointer,
                              cl_int *error)
{
    cl_mem handle =
        real.clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, pointer, error);
    const cl_image_desc image = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return track_image("clCreateImage3D", handle, flags, &image, pointer);
}

static cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint packet_count,
                          const cl_pipe_properties *properties, cl_int *error)
{
    static unsigned pipe_count;
    cl_mem handle = real.clCreatePipe(context, flags, packet_size, packet_count, properties, error);
    struct memory *memory = begin_memory("clCreatePipe", handle, "pipe", &pipe_count);
    if (memory)
        place(memory, (uint64_t)packet_size * packet_count, 0, NULL);
    unlock_layer();
    return handle;
}

static cl_int retain_memory(cl_mem memory)
{
    return count_retain(OBJECT_MEMORY, memory, real.clRetainMemObject(memory));
}

static cl_int release_memory(cl_mem memory)
{
    count_release(OBJECT_MEMORY, memory);
    return real.clReleaseMemObject(memory);
}

typedef void CL_CALLBACK destructor(cl_mem memory, void *data);

/* The program learns that all commands on the object have ended. The layer keeps no list of those, so any may have. */
static void CL_CALLBACK note_destruction(cl_mem memory, void *data)
{
    (void)memory, (void)data;
    lock_layer();
    for (struct queue *queue = first_object(OBJECT_QUEUE); queue; queue = queue->object.hh.next)
        host_waits_for(queue_end(queue), &callback_doubt);
    unlock_layer();
}

/* Destructors are called last to first, so the layer's comes before the program's. */
static cl_int set_destructor(cl_mem memory, destructor *function, void *data)
{
    cl_int status = real.clSetMemObjectDestructorCallback(memory, function, data);
    if (status == CL_SUCCESS)
        real.clSetMemObjectDestructorCallback(memory, note_destruction, NULL);
    return status;
}

void intercept_memory_objects(cl_icd_dispatch *layer)
{
    layer->clCreateBuffer = create_buffer;
    layer->clCreateBufferWithProperties = create_buffer_with_properties;
    layer->clCreateSubBuffer = create_sub_buffer;
    layer->clCreateImage = create_image;
    layer->clCreateImageWithProperties = create_image_with_properties;
    layer->clCreateImage2D = create_image_2d;
    layer->clCreateImage3D = create_image_3d;
    layer->clCreatePipe = create_pipe;
    layer->clRetainMemObject = retain_memory;
    layer->clReleaseMemObject = release_memory;
    layer->clSetMemObjectDestructorCallback = set_destructor;
}
