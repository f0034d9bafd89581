/* A trace's place in a job, and what it shares with the other ranks. */
#include "record/allocations.h"
#include "record/writer.h"

static void join(struct run *run, const char *job, uint32_t rank, uint32_t size)
{
    struct row row;
    dv_row_begin(&row, &dv_job_file);
    dv_row_text(&row, job);
    ROW_INTS(&row, rank, size);
    run->job = (struct job){strdup(job), rank, size};
    if (!run->job.name)
        row.error = ENOMEM;
    dv_run_append(run, &row);
}

void depv_join_job(const char *job, uint32_t rank, uint32_t size)
{
    if (!ACCEPT(UNLESS(job && job[0], "the job has no name"), UNLESS(rank < size, "the rank is not below the size")))
        return;
    struct run *run = dv_lock();
    if (!run)
        return;
    if (!run->job.name)
        join(run, job, rank, size);
    else if (strcmp(run->job.name, job) != 0 || run->job.rank != rank || run->job.size != size)
        dv_run_drop(run, 1, (struct loss){EINVAL, __func__, "this trace has joined with another job, rank or size"});
    dv_unlock();
}

void depv_share_range(uint64_t key, uint64_t begin, uint64_t end)
{
    if (!ACCEPT(dv_range_fault(begin, end)))
        return;
    struct row row;
    dv_row_begin(&row, &dv_shared_range_file);
    dv_row_hex(&row, key);
    dv_row_unrounded(&row, begin);
    dv_row_unrounded(&row, end);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    dv_row_id(&row, dv_last_allocation);
    dv_append(run, &row);
    dv_unlock();
}

void depv_share_signal(uint64_t key, uint64_t id)
{
    struct row row;
    dv_row_begin(&row, &dv_shared_sync_file);
    dv_row_hex(&row, key);
    dv_row_hex(&row, id);
    dv_write(&row);
}
