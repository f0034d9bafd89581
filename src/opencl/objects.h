/* The layer's records of OpenCL objects, by handle. A record lives as long as the program or a record refers to it. */
#ifndef DEPVERIFY_OPENCL_OBJECTS_H
#define DEPVERIFY_OPENCL_OBJECTS_H

#include "opencl/layer.h"

enum object_kind { OBJECT_QUEUE, OBJECT_EVENT, OBJECT_MEMORY, OBJECT_PROGRAM, OBJECT_KERNEL, OBJECT_KIND_COUNT };

/* The first member of every record. */
struct object {
    const void *handle; /* NULL once the driver has given it to another object */
    enum object_kind kind;
    size_t references;
    struct object *parent;       /* which it holds a reference to */
    void (*empty)(void *record); /* lets go of what else the record owns; may be NULL */
    UT_hash_handle hh;
};

/* These need the lock. All take NULL, and the first three return it for a record that is not there. */
void *add_object(enum object_kind kind, const void *handle, size_t size);
void *find_object(enum object_kind kind, const void *handle);
void *hold_object(void *record);
void drop_object(void *record);
/* The first of its kind; hh.next leads to the others. */
void *first_object(enum object_kind kind);

/* For clRetain and clRelease. They take the lock. A release is counted first, as it frees the handle for reuse. */
cl_int count_retain(enum object_kind kind, const void *handle, cl_int status);
void count_release(enum object_kind kind, const void *handle);

#endif
