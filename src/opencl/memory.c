#include "opencl/memory.h"

#include "opencl/order.h"

#include <search.h>
#include <stdio.h>
#include <utlist.h>

enum { ALIGNMENT = 4096, REMEMBERED_FREES = 256 };

static void *svm_blocks; /* a tree of tsearch() */
static struct svm_block freed_blocks[REMEMBERED_FREES];
static size_t freed_count;
static struct mapping *mappings; /* the oldest first */

static const depv_doubt no_unmap = {"only the release of memory that was still mapped orders them",
                                    "unmap it, and wait for the unmap's event"};

uint64_t make_up_address(uint64_t size)
{
    static uint64_t next = FIRST_MADE_UP_ADDRESS;
    uint64_t address = next;
    next += (size / ALIGNMENT + 1) * ALIGNMENT;
    return address;
}

void record_creation(const char *name, int32_t site)
{
    static const char *const columns[] = {CREATION_COLUMNS(COLUMN_HEADER)};
    static const depv_table table = {CREATION_FILE, columns, sizeof columns / sizeof *columns};
    const depv_field fields[] = {{DEPV_FIELD_TEXT, .text = name}, {DEPV_FIELD_INT, .int_value = site}};
    depv_record_row(&table, fields);
}

void describe_memory(struct memory *memory)
{
    while (memory->object.parent)
        memory = (struct memory *)memory->object.parent;
    if (memory->has_own_bytes && is_first_in_process(&memory->described_in)) {
        depv_name_range(memory->span.address, memory->span.address + memory->span.size, memory->name);
        record_creation(memory->name, memory->site);
    }
}

void forget_memory(void *record)
{
    const struct memory *memory = record;
    abandon_mappings(memory, 0, UINT64_MAX);
    if (memory->described_in)
        depv_retire_range(memory->span.address);
}

const struct memory *use_memory(cl_mem handle)
{
    struct memory *memory = find_object(OBJECT_MEMORY, handle);
    if (memory)
        describe_memory(memory);
    else
        REPORT_GAP(DEPV_GAP_ACCESSES, "a command uses a memory object that no call of OpenCL 3.0 made");
    return memory;
}

/* Blocks that overlap are equal, so one of a single byte finds the block that holds it. */
static int compare_blocks(const void *left, const void *right)
{
    const struct svm_block *a = left, *b = right;
    return (a->pointer >= b->pointer + b->span.size) - (b->pointer >= a->pointer + a->span.size);
}

static void remove_block(struct svm_block *block)
{
    tdelete(block, &svm_blocks, compare_blocks);
    free(block);
}

void add_svm_block(struct svm_block given, int32_t site)
{
    static unsigned block_count;
    struct svm_block *block = allocate(sizeof *block), **found;
    if (!block)
        return;
    *block = given;
    block->span.address = make_up_address(given.span.size);
    /* The driver can hand out a block again before the call that freed it is recorded. */
    while ((found = tsearch(block, &svm_blocks, compare_blocks)) && *found != block)
        remove_block(*found);
    if (!found) {
        lose_track();
        free(block);
        return;
    }
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "SVM block %u", ++block_count);
    block->allocation = depv_allocate(host_task(site), block->span.address, block->span.address + given.span.size, name,
                                      DEPV_HOLDS_DATA);
    record_creation(name, site);
}

static struct svm_block byte_at(const void *pointer)
{
    return (struct svm_block){(uintptr_t)pointer, {.size = 1}};
}

struct svm_block *find_svm_block(const void *pointer)
{
    struct svm_block byte = byte_at(pointer), **found = tfind(&byte, &svm_blocks, compare_blocks);
    return found ? *found : NULL;
}

struct svm_block *find_freed_svm_block(const void *pointer)
{
    struct svm_block byte = byte_at(pointer);
    for (size_t age = 1; age <= REMEMBERED_FREES && age <= freed_count; age++) {
        struct svm_block *block = &freed_blocks[(freed_count - age) % REMEMBERED_FREES];
        if (!compare_blocks(&byte, block))
            return block;
    }
    return NULL;
}

void free_svm_block(depv_task task, const void *pointer)
{
    struct svm_block *live = find_svm_block(pointer), *block = live ? live : find_freed_svm_block(pointer);
    if (block)
        depv_free(task, block->span.address);
    if (live) {
        freed_blocks[freed_count++ % REMEMBERED_FREES] = *live;
        remove_block(live);
    }
}

const struct svm_block *require_svm_block(const void *pointer)
{
    const struct svm_block *block = find_svm_block(pointer);
    if (!block && (block = find_freed_svm_block(pointer)) && block->has_system_svm)
        block = NULL;
    if (!block)
        REPORT_GAP(DEPV_GAP_ACCESSES, "a command has an SVM pointer that is not from clSVMAlloc");
    return block;
}

const struct svm_block *use_svm_block(depv_task task, const void *pointer)
{
    const struct svm_block *block = require_svm_block(pointer);
    if (block)
        depv_task_uses(task, block->allocation);
    return block;
}

uint64_t svm_address(const struct svm_block *block, const void *pointer)
{
    return block->span.address + ((uintptr_t)pointer - block->pointer);
}

struct mapping *add_mapping(const struct memory *owner, const void *pointer, uint64_t size, cl_command_queue queue)
{
    struct mapping *mapping = allocate(sizeof *mapping);
    if (mapping) {
        *mapping = (struct mapping){(uintptr_t)pointer, owner, queue, .window = {make_up_address(size), size}};
        return_mapping(mapping);
    }
    return mapping;
}

/* Maps for reading may share a pointer. An unmap then ends the last of those on its queue, or else the last of all. */
struct mapping *take_mapping(const struct memory *owner, const void *pointer, cl_command_queue queue)
{
    struct mapping *found = NULL;
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->next)
        if (mapping->owner == owner && mapping->pointer == (uintptr_t)pointer &&
            (!found || mapping->queue == queue || found->queue != queue))
            found = mapping;
    if (found)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is on the list */
        DL_DELETE(mappings, found);
    return found;
}

void return_mapping(struct mapping *mapping)
{
    DL_APPEND(mappings, mapping);
}

void abandon_mappings(const struct memory *owner, uintptr_t pointer, uint64_t size)
{
    struct mapping *mapping, *next;
    DL_FOREACH_SAFE(mappings, mapping, next)
    if (mapping->owner == owner && mapping->pointer - pointer < size) {
        /* That also puts the host behind the map, which only a blocking one proves. */
        host_waits_for((struct mark){mapping->task, true}, mapping->is_blocking ? NULL : &no_unmap);
        depv_retire_range(mapping->window.address);
        DL_DELETE(mappings, mapping);
        free(mapping);
    }
}

void forget_mappings(void)
{
    struct mapping *mapping, *next;
    DL_FOREACH_SAFE(mappings, mapping, next)
    free(mapping);
    mappings = NULL;
}

uint64_t host_address(const void *pointer)
{
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
        if ((uintptr_t)pointer - mapping->pointer < mapping->window.size)
            return mapping->window.address + ((uintptr_t)pointer - mapping->pointer);
    const struct svm_block *block = find_svm_block(pointer);
    return block ? svm_address(block, pointer) : (uintptr_t)pointer;
}

struct box make_box(uint64_t address, const size_t *origin, const size_t *region, uint64_t unit, uint64_t row_pitch,
                    uint64_t slice_pitch)
{
    struct box box = {address, {region[0] * unit, region[1], region[2]}};
    box.row_pitch = row_pitch ? row_pitch : box.extent[0];
    box.slice_pitch = slice_pitch ? slice_pitch : box.row_pitch * region[1];
    if (origin)
        box.address += origin[0] * unit + origin[1] * box.row_pitch + origin[2] * box.slice_pitch;
    return box;
}

struct box image_box(const struct memory *image, const size_t *origin, const size_t *region)
{
    return make_box(image->span.address, origin, region, image->pixel_size, image->row_pitch, image->slice_pitch);
}

struct box host_image_box(const struct memory *image, uint64_t address, const size_t *region, size_t row_pitch,
                          size_t slice_pitch)
{
    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    return make_box(address, NULL, region, image->pixel_size, row_pitch, slice_pitch);
}

uint64_t box_size(struct box box)
{
    return (box.extent[2] - 1) * box.slice_pitch + (box.extent[1] - 1) * box.row_pitch + box.extent[0];
}

void record_box(depv_task task, depv_access access, struct box box)
{
    const uint64_t shape[] = {box.extent[2], box.extent[1], box.extent[0]};
    const int64_t strides[] = {(int64_t)box.slice_pitch, (int64_t)box.row_pitch, 1};
    depv_record_tensor(task, access, box.address, 1, 3, shape, strides);
}

void record_span(depv_task task, depv_access access, struct span span)
{
    if (span.size)
        depv_record_range(task, access, span.address, span.address + span.size);
}
