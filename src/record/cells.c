/* Accesses to the cells of a slot. */
#include "record/writer.h"

enum {
    CELL_DIGITS = 10,
    CELLS_PER_ROW = (MAX_FIELD_BYTES - 1024) / (CELL_DIGITS + 1),
    RECENT_INSTANCES = 1024,
};

/* Spares most repeats in the file of instances, in constant memory. */
static struct instance {
    uint64_t run_number;
    uint32_t batch;
    uint32_t func_idx;
    int32_t func_key;
} recent_instances[RECENT_INSTANCES];

__attribute__((noinline)) static void append_instance(struct run *run, depv_task task)
{
    struct row row;
    dv_row_begin(&row, &dv_instance_file);
    ROW_INTS(&row, task.batch, task.func_idx, task.func_key);
    dv_append(run, &row);
}

static inline void note_instance(struct run *run, depv_task task)
{
    struct instance *recent = &recent_instances[task.func_idx % RECENT_INSTANCES];
    if (recent->run_number == run->number && recent->batch == task.batch && recent->func_idx == task.func_idx &&
        recent->func_key == task.func_key)
        return;
    *recent = (struct instance){run->number, task.batch, task.func_idx, task.func_key};
    append_instance(run, task);
}

static inline void add_cells(struct row *row, const uint32_t *cells, size_t count)
{
    char *at = dv_list_begin(row, count, CELL_DIGITS);
    if (!at)
        return;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        at = dv_put_decimal(at, cells[i]);
    dv_list_end(row, at, count);
}

__attribute__((always_inline)) static inline void write_cells(depv_task task, depv_access access, int32_t slot,
                                                              const uint32_t *cells, size_t count, bool is_concrete)
{
    struct row row;
    dv_row_begin(&row, &dv_cell_file);
    ROW_INTS(&row, task.batch, slot, task.func_idx, task.op_idx, dv_task_id(task));
    dv_row_letter(&row, dv_access_letter(access));
    add_cells(&row, cells, count);
    dv_row_flag(&row, is_concrete);
    dv_row_finish(&row);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    if (dv_is_some(access))
        dv_run_use_format_2(run);
    dv_written_slots[(uint32_t)slot % WRITTEN_SLOTS] |= access != DEPV_READ && access != DEPV_READ_SOME;
    note_instance(run, task);
    dv_append_finished(run, &row);
    dv_unlock();
}

/* "Some of these cells" does not hold for each half, but does for the whole slot. */
__attribute__((noinline)) static void record_long_list(depv_task task, depv_access access, int32_t slot,
                                                       const uint32_t *cells, size_t count)
{
    if (dv_is_some(access)) {
        depv_record_unknown_cells(task, access, slot);
        return;
    }
    depv_record_cells(task, access, slot, cells, count / 2);
    depv_record_cells(task, access, slot, cells + count / 2, count - count / 2);
}

void depv_record_cells(depv_task task, depv_access access, int32_t slot, const uint32_t *cells, size_t count)
{
    if (!ACCEPT(dv_access_fault(task, access), dv_slot_fault(slot), UNLESS(cells || !count, "the cells are NULL")))
        return;
    if (count <= CELLS_PER_ROW)
        write_cells(task, access, slot, cells, count, !dv_is_some(access) || !count);
    else
        record_long_list(task, access, slot, cells, count);
}

void depv_record_unknown_cells(depv_task task, depv_access access, int32_t slot)
{
    if (ACCEPT(dv_access_fault(task, access), dv_slot_fault(slot)))
        write_cells(task, access, slot, NULL, 0, false);
}
