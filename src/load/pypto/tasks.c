/* What a row means depends on its task: a hub never runs, and the members of a wrap work as one. */
#include "base/parallel.h"
#include "load/pypto/pypto.h"

/* One for each thread. */
struct tally {
    size_t rows_without_task, tasks_without_rows;
    struct keyed *wrap_members;
    char gap[CACHE_LINE];
};

struct matching {
    struct pypto *pypto;
    struct tally tallies[MAX_JOBS];
};

/* Rows mostly come task by task, so the last one found and the one after it are tried first. */
static struct pypto_task *task_of(const struct table *tasks, size_t batch, struct access *access,
                                  struct pypto_task **last, struct tally *tally)
{
    struct pypto_task *end = (struct pypto_task *)table_rows(tasks, batch) + table_count(tasks, batch);
    struct pypto_task *task = *last + ((*last)->id != access->task);
    if (task == end || task->id != access->task)
        task = table_find(tasks, batch, access->task);
    if (!task) {
        access->touches_nothing = true;
        tally->rows_without_task++;
        return NULL;
    }
    return *last = task;
}

static uint64_t task_of_row(const void *access, const void *context)
{
    (void)context;
    return ((const struct access *)access)->task;
}

static void match_memory_rows(struct pypto *pypto, size_t batch, struct tally *tally)
{
    const struct table *memory = &pypto->loader.trace->memory;
    struct pypto_task *last = table_rows(&pypto->tasks, batch);
    uint64_t highest = 0;
    bool is_sorted = true;
    FOR_EACH_ROW (struct access, access, memory, batch) {
        is_sorted &= highest <= access->task;
        highest = access->task;
        struct pypto_task *task = task_of(&pypto->tasks, batch, access, &last, tally);
        if (!task)
            continue;
        task->has_memory_rows = true;
        access->source_marks |= task->is_in_wrap ? MARK_IN_WRAP : 0;
        access->touches_nothing |= task->is_hub;
        /* An atomic add is logged as a plain write. */
        access->maybe_atomic = access->kind == ACCESS_WRITE && location_of(access) != LOCATION_LOCAL;
    }
    if (!is_sorted)
        sort_records(table_rows(memory, batch), table_count(memory, batch), sizeof(struct access), task_of_row, NULL);
}

/* A wrap's id holds only within its batch. A member may leave its operands to its mates, but one of them lists some. */
static void match_wraps(struct pypto *pypto, size_t batch, struct tally *tally)
{
    struct exclusion *exclusions = table_rows(&pypto->loader.trace->exclusions, batch);
    arrclear(tally->wrap_members);
    FOR_EACH_ROW (const struct exclusion, member, &pypto->loader.trace->exclusions, batch) {
        const struct pypto_task *task = table_find(&pypto->tasks, batch, member->task);
        arrput(tally->wrap_members,
               ((struct keyed){member->key, (uint32_t)(member - exclusions), task->has_memory_rows || task->is_hub}));
    }
    const struct keyed *members = tally->wrap_members;
    sort_keyed(tally->wrap_members, arrlenu(members));
    for (size_t first = 0, end = 0; first < arrlenu(members); first = end) {
        bool has_rows = !pypto->memory_file.exists;
        for (; end < arrlenu(members) && members[end].key == members[first].key; end++) {
            has_rows |= members[end].extra;
            exclusions[members[end].index].key = (uint64_t)batch << 32 | first;
        }
        tally->tasks_without_rows += has_rows ? 0 : end - first;
    }
}

static void match_batch(void *context, size_t batch, unsigned worker)
{
    struct matching *matching = context;
    struct pypto *pypto = matching->pypto;
    struct tally *tally = &matching->tallies[worker];
    struct pypto_task *last = table_rows(&pypto->tasks, batch);
    FOR_EACH_ROW (struct access, access, &pypto->loader.trace->cells, batch)
        task_of(&pypto->tasks, batch, access, &last, tally);
    match_memory_rows(pypto, batch, tally);
    match_wraps(pypto, batch, tally);
    FOR_EACH_ROW (const struct pypto_task, task, &pypto->tasks, batch) {
        tally->tasks_without_rows +=
            pypto->memory_file.exists && !task->has_memory_rows && !task->is_hub && !task->is_in_wrap;
        if (task->runs_on_ai_cpu)
            pypto->loader.trace->batches[batch].hazard_doubt = pypto->ai_cpu_doubt;
    }
}

void match_rows_to_tasks(struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    struct matching matching = {.pypto = pypto};
    parallel_for(trace->jobs, arrlenu(trace->batches), match_batch, &matching);
    for (struct tally *tally = matching.tallies; tally < matching.tallies + trace->jobs; tally++) {
        pypto->rows_without_task += tally->rows_without_task;
        pypto->tasks_without_rows += tally->tasks_without_rows;
        arrfree(tally->wrap_members);
    }
}
