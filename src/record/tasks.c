/* Fresh ids for tasks, and what a report can say of one: its label and its operands. */
#include "record/writer.h"

#include <stdatomic.h>

depv_task depv_next_task(int32_t func_key)
{
    static atomic_uint_fast64_t count;
    if (!depv_enabled())
        return depv_invalid_task(func_key);
    uint64_t number = atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
    /* Each task is an instance of its own while there are any, since an instance has one func_key. */
    return (depv_task){0, (uint32_t)number, (uint32_t)(number >> 32), func_key};
}

static inline void begin_row(struct row *row, const struct file_format *file, depv_task task)
{
    dv_row_begin(row, file);
    ROW_INTS(row, task.batch, dv_task_id(task));
}

void depv_label_task(depv_task task, const char *label, const char *source_file, uint32_t source_line)
{
    if (!ACCEPT(dv_task_fault(task)))
        return;
    struct row row;
    begin_row(&row, &dv_label_file, task);
    dv_row_text(&row, label);
    dv_row_text(&row, source_file);
    dv_row_uint(&row, source_line);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    dv_row_uint(&row, ++run->last_ordinal);
    dv_append(run, &row);
    dv_unlock();
}

void depv_name_operand(depv_task task, depv_access access, uint64_t begin, uint64_t end, const char *name)
{
    if (!ACCEPT(dv_access_fault(task, access), dv_range_fault(begin, end)))
        return;
    struct row row;
    begin_row(&row, &dv_operand_file, task);
    dv_row_letter(&row, dv_access_letter(access));
    dv_row_unrounded(&row, begin);
    dv_row_unrounded(&row, end);
    dv_row_text(&row, name);
    dv_write(&row);
}
