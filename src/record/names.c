/* The names of slots, functions and tasks. */
#include "record/task.h"
#include "record/writer.h"

_Static_assert((int)DEPV_ROLE_INPUT == ROLE_INPUT && (int)DEPV_ROLE_OUTPUT == ROLE_OUTPUT &&
                   (int)DEPV_ROLE_INOUT == ROLE_INOUT && (int)DEPV_ROLE_INTERNAL == ROLE_INTERNAL,
               "a depv_role indexes the format's words");

static void write_name(struct row *row, int32_t id)
{
    struct run *run = dv_lock_for(row);
    if (run) {
        dv_keep_name(run, row, (uint32_t)id);
        dv_unlock();
    }
}

void depv_name_slot(int32_t slot, const char *tensor_name, depv_role role)
{
    if (!dv_accept(slot >= 0 && (unsigned)role <= DEPV_ROLE_INTERNAL, __func__))
        return;
    struct row row;
    dv_row_begin(&row, &dv_slot_file);
    ROW_INTS(&row, slot, slot); /* the frontend's number and the runtime's are the same */
    dv_row_word(&row, dv_role_words[role]);
    dv_row_text(&row, tensor_name);
    dv_row_text(&row, NULL);
    write_name(&row, slot);
}

void depv_name_function(int32_t func_key, const char *name)
{
    if (!depv_enabled())
        return;
    struct row row;
    dv_row_begin(&row, &dv_function_file);
    dv_row_int(&row, func_key);
    dv_row_text(&row, name);
    write_name(&row, func_key);
}

void depv_label_task(depv_task task, const char *label, const char *source_file, uint32_t source_line)
{
    if (!dv_accept(dv_is_valid_task(task), __func__))
        return;
    struct row row;
    dv_row_begin(&row, &dv_label_file);
    ROW_INTS(&row, task.batch, dv_task_id(task));
    dv_row_text(&row, label);
    dv_row_text(&row, source_file);
    dv_row_uint(&row, source_line);
    dv_write(&row);
}
