/*
 * Maps of buffers, images and SVM. The host may use the mapped bytes at any time between the map and the unmap, so that
 * time is a task of its own. Both commands also write the mapping's window, which shows an unmap that overtakes its
 * map, or a transfer that still uses the mapped pointer.
 */
#include "opencl/calls.h"
#include "opencl/memory.h"
#include "opencl/order.h"
#include "opencl/sites.h"

#include <stdio.h>

struct map_command {
    struct command command;
    int32_t mapping_site;
    cl_command_queue queue;
    depv_access access;
    bool is_blocking;
};

static struct map_command begin_map(const char *name, cl_command_queue queue, bool is_blocking, cl_map_flags flags,
                                    cl_uint wait_count, const cl_event *wait_list)
{
    return (struct map_command){begin_command(name, queue, wait_count, wait_list), call_site(OPENCL_MAPPING), queue,
                                flags == CL_MAP_READ ? DEPV_READ : DEPV_WRITE, is_blocking};
}

static void open_mapping(const struct map_command *map, const struct memory *owner, const void *pointer, uint64_t size,
                         struct box bytes)
{
    static unsigned mapping_count;
    struct mapping *mapping = size ? add_mapping(owner, pointer, size, map->queue) : NULL;
    if (!mapping)
        return;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "mapped pointer %u", ++mapping_count);
    depv_name_range(mapping->window.address, mapping->window.address + size, name);
    record_creation(name, map->command.task.func_key);
    record_span(map->command.task, DEPV_WRITE, mapping->window);

    mapping->is_blocking = map->is_blocking;
    mapping->task = depv_next_task(map->mapping_site);
    depv_record_edge(map->command.task, mapping->task, DEPV_EDGE_DEFAULT, DEPV_NO_SLOT);
    depv_label_task(mapping->task, OPENCL_HOST, NULL, 0);
    record_box(mapping->task, map->access, bytes);
}

static struct box row_of_bytes(uint64_t address, size_t size)
{
    return make_box(address, NULL, (const size_t[]){size, 1, 1}, 1, 0, 0);
}

static void *end_map(struct map_command *map, const cl_event *event, void *pointer, cl_int *error)
{
    cl_int status = end_command(&map->command, map->is_blocking, event);
    if (error)
        *error = status;
    return pointer;
}

static void *map_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags, size_t offset,
                        size_t size, EVENT_PARAMETERS, cl_int *error)
{
    struct map_command map = begin_map("clEnqueueMapBuffer", queue, is_blocking, flags, wait_count, wait_list);
    cl_int status = CL_SUCCESS;
    void *pointer = real.clEnqueueMapBuffer(queue, handle, is_blocking, flags, offset, size, EVENT_ARGUMENTS, &status);
    const struct memory *buffer = is_accepted(&map.command, status) ? use_memory(handle) : NULL;
    if (buffer)
        open_mapping(&map, buffer, pointer, size, row_of_bytes(buffer->span.address + offset, size));
    return end_map(&map, event, pointer, error);
}

static void *map_image(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                       EVENT_PARAMETERS, cl_int *error)
{
    struct map_command map = begin_map("clEnqueueMapImage", queue, is_blocking, flags, wait_count, wait_list);
    cl_int status = CL_SUCCESS;
    void *pointer = real.clEnqueueMapImage(queue, handle, is_blocking, flags, origin, region, row_pitch, slice_pitch,
                                           EVENT_ARGUMENTS, &status);
    const struct memory *image = is_accepted(&map.command, status) ? use_memory(handle) : NULL;
    if (image) {
        struct box mapped =
            host_image_box(image, 0, region, row_pitch ? *row_pitch : 0, slice_pitch ? *slice_pitch : 0);
        open_mapping(&map, image, pointer, box_size(mapped), image_box(image, origin, region));
    }
    return end_map(&map, event, pointer, error);
}

/* Host and device may use fine-grained memory at once, so a map of it only waits. */
static cl_int map_svm(cl_command_queue queue, cl_bool is_blocking, cl_map_flags flags, void *pointer, size_t size,
                      EVENT_PARAMETERS)
{
    struct map_command map = begin_map("clEnqueueSVMMap", queue, is_blocking, flags, wait_count, wait_list);
    if (is_accepted(&map.command, real.clEnqueueSVMMap(queue, is_blocking, flags, pointer, size, EVENT_ARGUMENTS))) {
        const struct svm_block *block = use_svm_block(map.command.task, pointer);
        if (block && !block->is_fine_grained)
            open_mapping(&map, NULL, pointer, size, row_of_bytes(svm_address(block, pointer), size));
    }
    return end_command(&map.command, is_blocking, event);
}

/* It leaves the list before the call, after which the driver may hand out its pointer again. */
static struct mapping *begin_unmap(cl_mem handle, const void *pointer, cl_command_queue queue)
{
    lock_layer();
    struct mapping *mapping = take_mapping(find_object(OBJECT_MEMORY, handle), pointer, queue);
    unlock_layer();
    return mapping;
}

static cl_int end_unmap(struct command *command, struct mapping *mapping, const cl_event *event)
{
    if (mapping && command->status == CL_SUCCESS) {
        record_span(command->task, DEPV_WRITE, mapping->window);
        depv_retire_range(mapping->window.address);
        end_after(command, mapping->task);
        free(mapping);
    } else if (mapping) {
        return_mapping(mapping);
    }
    return end_command(command, false, event);
}

static cl_int unmap(cl_command_queue queue, cl_mem handle, void *pointer, EVENT_PARAMETERS)
{
    struct mapping *mapping = begin_unmap(handle, pointer, queue);
    struct command command = begin_command("clEnqueueUnmapMemObject", queue, wait_count, wait_list);
    is_accepted(&command, real.clEnqueueUnmapMemObject(queue, handle, pointer, EVENT_ARGUMENTS));
    return end_unmap(&command, mapping, event);
}

static cl_int unmap_svm(cl_command_queue queue, void *pointer, EVENT_PARAMETERS)
{
    struct mapping *mapping = begin_unmap(NULL, pointer, queue);
    struct command command = begin_command("clEnqueueSVMUnmap", queue, wait_count, wait_list);
    if (is_accepted(&command, real.clEnqueueSVMUnmap(queue, pointer, EVENT_ARGUMENTS)))
        use_svm_block(command.task, pointer);
    return end_unmap(&command, mapping, event);
}

void intercept_maps(cl_icd_dispatch *layer)
{
    layer->clEnqueueMapBuffer = map_buffer;
    layer->clEnqueueMapImage = map_image;
    layer->clEnqueueSVMMap = map_svm;
    layer->clEnqueueUnmapMemObject = unmap;
    layer->clEnqueueSVMUnmap = unmap_svm;
}
