/* PyPTO's rows do not all mean what they say. This marks each access with what it does mean. */
#include "base/parallel.h"
#include "load/pypto/pypto.h"

#include <stdlib.h>

enum { CORE_AI_CPU = 3, CORE_HUB = 4, CORE_MIXED_HUB = 6, RECENT_ALLOCATIONS = 4 };

/* One for each thread. */
struct tally {
    size_t rows_without_task, tasks_without_rows;
    struct fresh_allocation *fresh;
    struct keyed *whole_writes, *wrap_members;
    char gap[CACHE_LINE];
};

struct interpreter {
    struct trace *trace;
    bool has_memory_file;
    struct tally tallies[MAX_JOBS];
};

static bool is_hub(const struct task *task)
{
    return task->core == CORE_HUB || task->core == CORE_MIXED_HUB;
}

/* Rows mostly come task by task, so the last one found and the one after it are tried first. */
static struct task *task_of(const struct trace *trace, size_t batch, struct access *access, struct task **last,
                            struct tally *tally)
{
    struct task *end = (struct task *)table_rows(&trace->tasks, batch) + table_count(&trace->tasks, batch);
    struct task *task = *last + ((*last)->id != access->task);
    if (task == end || task->id != access->task)
        task = table_find(&trace->tasks, batch, access->task);
    if (!task) {
        access->touches_nothing = true;
        tally->rows_without_task++;
        return NULL;
    }
    access->in_wrap = task->wrap != NO_WRAP;
    return *last = task;
}

static void interpret_cells(const struct trace *trace, size_t batch, struct tally *tally)
{
    struct task *last = table_rows(&trace->tasks, batch);
    FOR_EACH_ROW (struct access, access, &trace->cells, batch) {
        struct task *task = task_of(trace, batch, access, &last, tally);
        if (!task || access->kind == ACCESS_READ)
            continue;
        const struct slot *slot = trace_slot(trace, access_slot(access));
        if (slot && slot->starts_unwritten) {
            task->fresh_slot = task->writes_fresh_slots ? LESSER(task->fresh_slot, slot->id) : slot->id;
            task->writes_fresh_slots = true;
        } else {
            task->writes_other_slots = true;
        }
    }
}

static void note_fresh(struct tally *tally, struct region allocation, int32_t slot)
{
    size_t count = arrlenu(tally->fresh);
    struct fresh_allocation fresh = {allocation.begin, allocation.begin + allocation.span, slot};
    for (size_t i = count - LESSER(count, RECENT_ALLOCATIONS); i < count; i++)
        if (tally->fresh[i].base == fresh.base && tally->fresh[i].end == fresh.end && tally->fresh[i].slot == slot)
            return;
    arrput(tally->fresh, fresh);
}

static bool is_whole_shared_tensor(const struct access *access)
{
    return access->whole_tensor && access->location != LOCATION_LOCAL && !access->touches_nothing;
}

/* Rows of one task on one allocation share it, and few others do. */
static uint64_t update_key(const struct trace *trace, const struct access *access)
{
    return access_allocation(trace, access).begin + access->task * HASH_FACTOR;
}

/* An indexed update logs a read and a write of the whole tensor; the write alone stands for both. */
static void drop_reads_of_updates(const struct trace *trace, size_t batch, struct keyed *writes)
{
    struct access *accesses = table_rows(&trace->memory, batch);
    sort_keyed(writes, arrlenu(writes));
    FOR_EACH_ROW (struct access, read, &trace->memory, batch) {
        if (read->kind != ACCESS_READ || !is_whole_shared_tensor(read))
            continue;
        uint64_t key = update_key(trace, read);
        for (size_t i = lower_bound(writes, arrlenu(writes), sizeof *writes, key);
             i < arrlenu(writes) && writes[i].key == key && !read->touches_nothing; i++) {
            const struct access *write = &accesses[writes[i].index];
            read->touches_nothing = write->task == read->task && same_allocation(trace, read, write);
        }
    }
}

static void interpret_memory(const struct trace *trace, size_t batch, struct tally *tally)
{
    struct task *last = table_rows(&trace->tasks, batch);
    const struct access *first = table_rows(&trace->memory, batch);
    arrclear(tally->whole_writes);
    FOR_EACH_ROW (struct access, access, &trace->memory, batch) {
        struct task *task = task_of(trace, batch, access, &last, tally);
        if (!task)
            continue;
        task->has_memory_rows = true;
        access->touches_nothing |= is_hub(task);
        if (access->kind != ACCESS_WRITE || access->touches_nothing)
            continue;
        access->maybe_atomic = access->location != LOCATION_LOCAL;
        if (is_whole_shared_tensor(access))
            arrput(tally->whole_writes, ((struct keyed){update_key(trace, access), (uint32_t)(access - first), 0}));
        if (access->location == LOCATION_OUTCAST && task->writes_fresh_slots && !task->writes_other_slots)
            note_fresh(tally, access_allocation(trace, access), task->fresh_slot);
    }
    if (arrlenu(tally->whole_writes))
        drop_reads_of_updates(trace, batch, tally->whole_writes);
}

/* A member may leave its operands to its mates, but one of them lists some. */
static void count_wraps_without_rows(struct tally *tally)
{
    struct keyed *members = tally->wrap_members;
    sort_keyed(members, arrlenu(members));
    for (size_t first = 0, end = 0; first < arrlenu(members); first = end) {
        bool has_rows = false;
        for (; end < arrlenu(members) && members[end].key == members[first].key; end++)
            has_rows |= members[end].extra;
        tally->tasks_without_rows += has_rows ? 0 : end - first;
    }
    arrclear(members);
}

static void interpret_batch(void *context, size_t batch, unsigned worker)
{
    struct interpreter *interpreter = context;
    struct trace *trace = interpreter->trace;
    struct tally *tally = &interpreter->tallies[worker];
    interpret_cells(trace, batch, tally);
    interpret_memory(trace, batch, tally);
    FOR_EACH_ROW (const struct task, task, &trace->tasks, batch) {
        if (task->core == CORE_AI_CPU)
            trace->batches[batch].hazard_doubt = DOUBT_SIGNALS;
        if (is_hub(task) || !interpreter->has_memory_file)
            continue;
        if (task->wrap != NO_WRAP)
            arrput(tally->wrap_members, ((struct keyed){(uint64_t)task->wrap, 0, task->has_memory_rows}));
        else
            tally->tasks_without_rows += !task->has_memory_rows;
    }
    count_wraps_without_rows(tally);
}

/* A task's writes are logged after its reads. If the file stops between them, a read of the tensor that earlier tasks
 * updated is half of another update. */
static void drop_reads_of_cut_update(struct trace *trace)
{
    size_t batch = arrlenu(trace->batches);
    while (batch > 0 && table_count(&trace->memory, batch - 1) == 0)
        batch--;
    if (batch-- == 0)
        return;
    struct access *accesses = table_rows(&trace->memory, batch);
    const struct access *update = NULL;
    FOR_EACH_ROW (const struct access, access, &trace->memory, batch)
        if (access->kind == ACCESS_READ && access->whole_tensor && access->touches_nothing)
            update = access;
    size_t count = table_count(&trace->memory, batch);
    uint64_t task = accesses[count - 1].task;
    while (update && count-- > 0 && accesses[count].task == task && accesses[count].kind == ACCESS_READ)
        accesses[count].touches_nothing |=
            is_whole_shared_tensor(&accesses[count]) && same_allocation(trace, &accesses[count], update);
}

static int by_address(const void *left, const void *right)
{
    const struct fresh_allocation *a = left, *b = right;
    return a->base != b->base ? COMPARE(a->base, b->base)
           : a->end != b->end ? COMPARE(a->end, b->end)
                              : COMPARE(a->slot, b->slot);
}

void interpret_pypto_accesses(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    struct interpreter interpreter = {.trace = trace, .has_memory_file = pypto->memory_file.exists};
    trace->cells_only_name_data = interpreter.has_memory_file;
    trace->cells_are_by_instance = !interpreter.has_memory_file;
    parallel_for(trace->jobs, arrlenu(trace->batches), interpret_batch, &interpreter);

    struct fresh_allocation *fresh = NULL;
    for (const struct tally *tally = interpreter.tallies; tally < interpreter.tallies + trace->jobs; tally++) {
        pypto->rows_without_task += tally->rows_without_task;
        pypto->tasks_without_rows += tally->tasks_without_rows;
        arrappend(fresh, tally->fresh, arrlenu(tally->fresh));
    }
    if (pypto->memory_file.torn || pypto->tasks_without_rows)
        drop_reads_of_cut_update(trace);
    if (fresh)
        qsort(fresh, arrlenu(fresh), sizeof *fresh, by_address);
    FOR_EACH (allocation, fresh)
        if (allocation == fresh || allocation->base != allocation[-1].base || allocation->end != allocation[-1].end)
            arrput(trace->fresh_allocations, *allocation);
    arrfree(fresh);
}
