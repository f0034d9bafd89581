#include "record/carry.h"

#include <errno.h>

struct name {
    struct hash_key key;
    const struct file_format *file;
    uint64_t version;
    uint64_t last_run; /* the number of the run that it was last written to */
    size_t size;
    UT_hash_handle hh;
    char row[];
};

uint64_t dv_names_version;
static struct name *names;

static void write_name(struct run *run, struct name *name)
{
    if (name->version > run->names_version && name->last_run != run->number)
        dv_run_append(run, name->file, name->row, name->size);
    name->last_run = run->number;
}

void dv_carry_names(struct run *run)
{
    for (struct name *name = names; name; name = name->hh.next)
        write_name(run, name);
    run->names_version = dv_names_version;
}

static struct hash_key key_of(const struct file_format *file, uint64_t id)
{
    return (struct hash_key){(uintptr_t)file, id};
}

static struct name *find_name(struct hash_key key)
{
    struct name *name;
    FIND_BY_KEY(names, key, name);
    return name;
}

static void remove_name(struct name *name)
{
    if (name)
        HASH_DEL(names, name);
    free(name);
}

void dv_forget_name(const struct file_format *file, uint64_t id)
{
    remove_name(find_name(key_of(file, id)));
}

static int add_name(struct run *run, const struct row *row, size_t size, struct hash_key key)
{
    struct name *name = malloc(sizeof *name + size + LOG_STEP);
    if (!name)
        return ENOMEM;
    *name = (struct name){.key = key, .file = row->file, .version = dv_names_version + 1, .size = size};
    memcpy(name->row, row->start, size + LOG_STEP);
    ADD_BY_KEY(names, name);
    if (!WAS_ADDED(name)) {
        free(name);
        return ENOMEM;
    }
    write_name(run, name);
    if (!dv_run_lacks_names(run))
        run->names_version++;
    dv_names_version++;
    return 0;
}

void dv_keep_name(struct run *run, struct row *row, uint64_t id)
{
    struct hash_key key = key_of(row->file, id);
    struct name *old = find_name(key);
    size_t size = dv_row_finish(row);
    int error = row->error;
    if (!error && old && old->size == size && memcmp(old->row, row->start, size) == 0) {
        write_name(run, old);
    } else if (!error) {
        error = add_name(run, row, size, key);
        remove_name(old);
    }
    if (error)
        dv_run_drop(run, 1, error, row->file->name);
    dv_row_free(row);
}
