/* The names of slots, functions and signals, which carry over to later traces. */
#include "record/writer.h"

_Static_assert((int)DEPV_ROLE_INPUT == ROLE_INPUT && (int)DEPV_ROLE_OUTPUT == ROLE_OUTPUT &&
                   (int)DEPV_ROLE_INOUT == ROLE_INOUT && (int)DEPV_ROLE_INTERNAL == ROLE_INTERNAL,
               "a depv_role indexes the format's words");

static void keep(const struct name *name)
{
    struct run *run = dv_lock();
    if (run) {
        dv_keep_name(run, name);
        dv_unlock();
    }
}

static void write_slot(struct run *run, const struct name *name)
{
    enum slot_role role = *(const enum slot_role *)name->facts;
    if (role == ROLE_INTERNAL && name->was_written_by_parent) {
        role = ROLE_INHERITED;
        dv_run_use_format_2(run);
    }
    struct row row;
    dv_row_begin(&row, &dv_slot_file);
    ROW_INTS(&row, (int64_t)name->key.id, (int64_t)name->key.id); /* the frontend's number is the runtime's */
    dv_row_word(&row, dv_role_words[role]);
    dv_row_text(&row, name->text);
    dv_row_text(&row, NULL);
    dv_run_append(run, &row);
    if (!name->replaces_another)
        return;
    dv_row_begin(&row, &dv_slot_rename_file);
    dv_row_uint(&row, name->key.id);
    dv_row_text(&row, name->text);
    dv_row_uint(&row, name->ordinal);
    dv_run_append(run, &row);
}

void depv_name_slot(int32_t slot, const char *tensor_name, depv_role role)
{
    enum slot_role facts = (enum slot_role)role;
    if (ACCEPT(dv_slot_fault(slot), UNLESS((unsigned)role <= DEPV_ROLE_INTERNAL, "the role is not a depv_role")))
        keep(&(struct name){{KEY_SLOT, (uint64_t)slot}, write_slot, tensor_name, &facts, sizeof facts});
}

static void write_numbered_name(struct run *run, const struct name *name)
{
    struct row row;
    if (name->key.kind == KEY_FUNCTION) {
        dv_row_begin(&row, &dv_function_file);
        dv_row_int(&row, (int64_t)name->key.id);
    } else {
        dv_row_begin(&row, &dv_sync_name_file);
        dv_row_hex(&row, name->key.id);
    }
    dv_row_text(&row, name->text);
    dv_row_uint(&row, name->ordinal);
    dv_run_append(run, &row);
}

void depv_name_function(int32_t func_key, const char *name)
{
    keep(&(struct name){{KEY_FUNCTION, (uint64_t)func_key}, write_numbered_name, name});
}

static void write_frame(struct run *run, const struct name *name)
{
    struct row row;
    dv_row_begin(&row, &dv_frame_file);
    ROW_INTS(&row, (int32_t)(name->key.id >> 32), (uint32_t)name->key.id);
    dv_row_text(&row, name->text);
    dv_row_hex(&row, *(const uint64_t *)name->facts);
    dv_run_append(run, &row);
}

void depv_locate_function(int32_t func_key, uint32_t depth, const char *module, uint64_t offset)
{
    keep(&(struct name){{KEY_FRAME, (uint64_t)func_key << 32 | depth}, write_frame, module, &offset, sizeof offset});
}

void depv_name_signal(uint64_t id, const char *name)
{
    struct run *run = dv_lock();
    if (!run)
        return;
    if (name)
        dv_keep_name(run, &(struct name){{KEY_SIGNAL, id}, write_numbered_name, name});
    else
        dv_forget_name((struct hash_key){KEY_SIGNAL, id});
    dv_unlock();
}
