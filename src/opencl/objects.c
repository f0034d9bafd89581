#include "opencl/objects.h"

static struct object *tables[OBJECT_KIND_COUNT];

static void unlist(struct object *object)
{
    if (object && object->handle) {
        HASH_DEL(tables[object->kind], object);
        object->handle = NULL;
    }
}

void *add_object(enum object_kind kind, const void *handle, size_t size)
{
    unlist(find_object(kind, handle));
    struct object *object = handle ? allocate(size) : NULL;
    if (!object)
        return NULL;
    *object = (struct object){.handle = handle, .kind = kind, .references = 1};
    HASH_ADD_PTR(tables[kind], handle, object);
    if (object->hh.tbl)
        return object;
    free(object);
    return NULL;
}

void *find_object(enum object_kind kind, const void *handle)
{
    struct object *object;
    HASH_FIND_PTR(tables[kind], &handle, object);
    return object;
}

void *hold_object(void *record)
{
    struct object *object = record;
    if (object)
        object->references++;
    return object;
}

void drop_object(void *record)
{
    for (struct object *object = record, *parent; object && !--object->references; object = parent) {
        parent = object->parent;
        unlist(object);
        if (object->empty)
            object->empty(object);
        free(object);
    }
}

void *first_object(enum object_kind kind)
{
    return tables[kind];
}

cl_int count_retain(enum object_kind kind, const void *handle, cl_int status)
{
    lock_layer();
    if (status == CL_SUCCESS)
        hold_object(find_object(kind, handle));
    unlock_layer();
    return status;
}

void count_release(enum object_kind kind, const void *handle)
{
    lock_layer();
    drop_object(find_object(kind, handle));
    unlock_layer();
}
