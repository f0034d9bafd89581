/* Allocations, their frees, and the tasks that use them. */
#include "record/allocations.h"
#include "record/widen.h"
#include "record/writer.h"

static inline void begin_row(struct row *row, depv_task task, enum lifetime_word operation)
{
    dv_row_begin(row, &dv_lifetime_file);
    ROW_INTS(row, task.batch, dv_task_id(task), task.func_key);
    dv_row_word(row, dv_lifetime_words[operation]);
}

static inline void end_row(struct run *run, struct row *row, uint64_t allocation)
{
    dv_row_id(row, allocation);
    dv_row_uint(row, ++run->last_ordinal);
    dv_append(run, row);
}

/* The run must know of the older allocations before any of them ends or a newer one is made. */
static struct run *lock_informed_run(struct row *row)
{
    struct run *run = dv_lock_for(row);
    if (run)
        dv_catch_up(run);
    return run;
}

uint64_t depv_allocate(depv_task task, uint64_t begin, uint64_t end, const char *name, unsigned flags)
{
    if (!ACCEPT(dv_task_fault(task), dv_range_fault(begin, end),
                UNLESS(!(flags & ~(DEPV_HOLDS_DATA | DEPV_GUARDED)), "a flag is not one of depverify.h's")))
        return 0;
    struct row row;
    begin_row(&row, task, WORD_ALLOCATE);
    dv_row_unrounded(&row, begin);
    dv_row_unrounded(&row, end);
    dv_row_text(&row, name);
    dv_row_flag(&row, flags & DEPV_HOLDS_DATA);
    dv_row_flag(&row, flags & DEPV_GUARDED);

    struct run *run = lock_informed_run(&row);
    if (!run)
        return 0;
    uint64_t allocation = dv_add_allocation(run, begin, end, name ?: "");
    if (!allocation)
        row.error = ENOMEM;
    dv_need_wide_memory_file(run, &row);
    dv_carry_note_change(run);
    end_row(run, &row, allocation);
    dv_unlock();
    return allocation;
}

void depv_free(depv_task task, uint64_t begin)
{
    if (!ACCEPT(dv_task_fault(task)))
        return;
    struct row row;
    begin_row(&row, task, WORD_FREE);
    dv_row_unrounded(&row, begin);
    dv_row_empty(&row, LIFETIME_ALLOCATION - LIFETIME_END);

    struct run *run = lock_informed_run(&row);
    if (!run)
        return;
    end_row(run, &row, dv_remove_allocation(begin));
    dv_unlock();
}

void depv_task_uses(depv_task task, uint64_t allocation)
{
    if (!ACCEPT(dv_task_fault(task)))
        return;
    struct row row;
    begin_row(&row, task, WORD_USE);
    dv_row_empty(&row, LIFETIME_ALLOCATION - LIFETIME_BASE);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    if (allocation && allocation <= dv_last_allocation)
        end_row(run, &row, allocation);
    else
        dv_run_drop(run, 1, (struct loss){EINVAL, __func__, "depv_allocate recorded no allocation with this id"});
    dv_unlock();
}
