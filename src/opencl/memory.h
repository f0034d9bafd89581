/*
 * Where memory lies in the trace. Host memory has its own addresses. Whatever the driver allocates gets addresses that
 * are made up and never used again, so that the driver's reuse of memory is no conflict. All of it needs the lock.
 */
#ifndef DEPVERIFY_OPENCL_MEMORY_H
#define DEPVERIFY_OPENCL_MEMORY_H

#include "opencl/objects.h"

struct span {
    uint64_t address, size; /* the size is 0 for no memory */
};

/* A box of bytes: extent[0] in a row, extent[1] rows in a slice, and extent[2] slices. */
struct box {
    uint64_t address, extent[3], row_pitch, slice_pitch;
};

/* A buffer, a sub-buffer, an image or a pipe. */
struct memory {
    struct object object; /* its parent is the memory object that it lies in */
    struct span span;
    char name[NAME_SIZE];
    int32_t site;
    unsigned described_in;
    bool has_own_bytes; /* and not those of its parent, of an SVM block or of a mapping */
    cl_mem_object_type type;
    uint64_t pixel_size, row_pitch, slice_pitch; /* of an image; the layers of a 1D array count as rows */
};

/* A block of shared virtual memory. */
struct svm_block {
    uintptr_t pointer;
    struct span span;
    bool is_fine_grained;
    bool has_system_svm; /* its device takes any host pointer, so also one to where the block was */
    uint64_t allocation;
};

/* The time from a map to its unmap. */
struct mapping {
    uintptr_t pointer;
    const struct memory *owner; /* NULL for SVM */
    bool is_blocking;
    cl_command_queue queue;
    depv_task task;     /* the host's use of the mapped bytes */
    struct span window; /* stands for the host memory at `pointer`, which exists only for this time */
    struct mapping *prev, *next;
};

uint64_t make_up_address(uint64_t size);
void record_creation(const char *name, int32_t site);

/* The record of a memory object that a command uses, or NULL, which leaves a gap. */
const struct memory *use_memory(cl_mem handle);
/* Names the bytes of a record in the trace, if that is still to do. */
void describe_memory(struct memory *memory);
/* Takes a struct memory, and ends that name and its mappings. */
void forget_memory(void *record);

/* It fills in the address and the allocation. */
void add_svm_block(struct svm_block given, int32_t site);
void free_svm_block(depv_task task, const void *pointer);
/* The block that holds a pointer, or NULL. */
struct svm_block *find_svm_block(const void *pointer);
/* The same among the blocks that were freed last. Their memory may be the host's by now. */
struct svm_block *find_freed_svm_block(const void *pointer);
/* For a pointer that has to be SVM: its block, live or freed; or NULL, which leaves a gap. */
const struct svm_block *require_svm_block(const void *pointer);
/* The same, and the task needs the block. */
const struct svm_block *use_svm_block(depv_task task, const void *pointer);
uint64_t svm_address(const struct svm_block *block, const void *pointer);

struct mapping *add_mapping(const struct memory *owner, const void *pointer, uint64_t size, cl_command_queue queue);
/* Takes it off the list, for the caller to free; NULL if there is none. */
struct mapping *take_mapping(const struct memory *owner, const void *pointer, cl_command_queue queue);
void return_mapping(struct mapping *mapping);
/* A program may let go of memory that is still mapped. The host's use of it ends there. */
void abandon_mappings(const struct memory *owner, uintptr_t pointer, uint64_t size);
/* In a forked child. */
void forget_mappings(void);

/* The address of memory that the program has a pointer to: in a mapping, in SVM, or its own. */
uint64_t host_address(const void *pointer);

/* A pitch of 0 stands for a dense one. `origin` may be NULL; its first number, like that of `region`, is in `unit`s. */
struct box make_box(uint64_t address, const size_t *origin, const size_t *region, uint64_t unit, uint64_t row_pitch,
                    uint64_t slice_pitch);
/* The pixels of an image, and the same pixels in host memory with the pitches that the program gave. */
struct box image_box(const struct memory *image, const size_t *origin, const size_t *region);
struct box host_image_box(const struct memory *image, uint64_t address, const size_t *region, size_t row_pitch,
                          size_t slice_pitch);
/* From its first byte to its last. */
uint64_t box_size(struct box box);

static inline depv_access migration_access(cl_mem_migration_flags flags)
{
    return flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? DEPV_WRITE : DEPV_READ;
}

void record_box(depv_task task, depv_access access, struct box box);
void record_span(depv_task task, depv_access access, struct span span);

#endif
