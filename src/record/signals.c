/* Signals, flags, rendezvous and locks. The recorder keeps nothing of them: what they order is the checker's to say. */
#include "record/writer.h"

static void record(const char *call, depv_task task, enum sync_word operation, uint64_t object, const uint64_t *value)
{
    if (!dv_accept(dv_task_fault(task), call))
        return;
    struct row row;
    dv_row_begin(&row, &dv_sync_file);
    ROW_INTS(&row, task.batch, dv_task_id(task), task.func_key);
    dv_row_word(&row, dv_sync_words[operation]);
    dv_row_hex(&row, object);
    if (value)
        dv_row_unrounded(&row, *value);
    else
        dv_row_empty(&row, 1);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    bool is_counted = operation == WORD_SET || operation == WORD_TAKE || operation == WORD_RENDEZVOUS;
    dv_row_id(&row, is_counted ? ++run->last_ordinal : 0);
    dv_append(run, &row);
    dv_unlock();
}

void depv_signal_add(depv_task task, uint64_t signal, uint64_t amount)
{
    record(__func__, task, WORD_ADD, signal, &amount);
}

void depv_signal_raise(depv_task task, uint64_t signal, uint64_t value)
{
    record(__func__, task, WORD_RAISE, signal, &value);
}

void depv_signal_wait(depv_task task, uint64_t signal, uint64_t value)
{
    record(__func__, task, WORD_WAIT, signal, &value);
}

void depv_flag_set(depv_task task, uint64_t flag)
{
    record(__func__, task, WORD_SET, flag, NULL);
}

void depv_flag_take(depv_task task, uint64_t flag)
{
    record(__func__, task, WORD_TAKE, flag, NULL);
}

void depv_rendezvous(depv_task task, uint64_t key, uint32_t parties)
{
    if (ACCEPT(UNLESS(parties, "a rendezvous needs a party or more")))
        record(__func__, task, WORD_RENDEZVOUS, key, &(uint64_t){parties});
}

void depv_task_holds(depv_task task, uint64_t lock)
{
    record(__func__, task, WORD_HOLD, lock, NULL);
}
