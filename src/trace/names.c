#include "trace/names.h"

#include "base/parallel.h"
#include "format/op_format.h"
#include "trace/vocabulary.h"

#include <inttypes.h>
#include <stdlib.h>

#define SETTLE_NAMES(list) arrtruncate(list, settle_names(list, arrlenu(list), sizeof *(list)))
#define FIND_NAME(list, id) find_name(list, arrlenu(list), sizeof *(list), id)

void name_function(struct trace *trace, int32_t key, const char *name)
{
    const struct name *last = arrlenu(trace->function_names) ? &arrlast(trace->function_names) : NULL;
    if (*name && !(last && last->id == (uint32_t)key && !strcmp(last->name, name)))
        arrput(trace->function_names, ((struct name){(uint32_t)key, 0, mem_printf("%s", name)}));
}

/* Without ordinals too, the same name wins however the rows are sorted. */
static int by_id_then_latest(const void *left, const void *right)
{
    const struct name *a = left, *b = right;
    return a->id != b->id             ? COMPARE(a->id, b->id)
           : a->ordinal != b->ordinal ? COMPARE(b->ordinal, a->ordinal)
                                      : strcmp(a->name, b->name);
}

static size_t settle_names(void *list, size_t count, size_t size)
{
    if (count)
        qsort(list, count, size, by_id_then_latest);
    return count;
}

static const void *find_name(const void *list, size_t count, size_t size, uint64_t id)
{
    size_t place = lower_bound(list, count, size, id);
    const struct name *found = place < count ? (const void *)((const char *)list + place * size) : NULL;
    return found && found->id == id ? found : NULL;
}

static bool supersedes(const struct labelled_task *a, const struct labelled_task *b)
{
    int order = COMPARE(b->ordinal, a->ordinal);
    order = order ? order : strcmp(a->label->text, b->label->text);
    order = order ? order : strcmp(a->label->file, b->label->file);
    return order ? order < 0 : a->label->line < b->label->line;
}

static void settle_labels(struct table *labels, size_t batch_count)
{
    for (size_t batch = 0; labels->row_count && batch < batch_count; batch++) {
        struct labelled_task *found = table_rows(labels, batch);
        FOR_EACH_ROW (struct labelled_task, row, labels, batch)
            if (row->task != found->task)
                found = row;
            else if (row != found && supersedes(row, found))
                *found = *row;
    }
}

/* Offsets count from the start of the shared range, so the name says where that is. */
static void name_shared_range(struct shared_range *shared, const char *name, uint64_t offset)
{
    if (!shared->name && name && *name)
        shared->name = offset ? mem_printf("%s+%" PRIu64, name, offset) : name;
}

/* `rank` is the trace itself, unless that is a job. */
static void name_shared_ranges(struct trace *trace, const struct trace *rank)
{
    struct keyed *bases = NULL;
    for (uint32_t i = 0; rank->shared_ranges && i < arrlenu(rank->ranges); i++)
        arrput(bases, ((struct keyed){rank->ranges[i].base, i, 0}));
    sort_keyed(bases, arrlenu(bases));
    FOR_EACH (own, rank->shared_ranges) {
        struct shared_range *shared = find_shared_range(trace, own->key);
        size_t after = lower_bound(bases, arrlenu(bases), sizeof *bases, own->begin + 1);
        const struct named_range *range = bases && after ? &rank->ranges[bases[after - 1].index] : NULL;
        if (range && range->end > own->begin)
            name_shared_range(shared, range->name, own->begin - range->base);
        const struct allocation *holder = own->holder != NO_ALLOCATION ? &trace->allocations[own->holder] : NULL;
        if (holder)
            name_shared_range(shared, holder->name, own->begin - holder->begin);
    }
    arrfree(bases);
}

static void load_own_names(struct trace *trace)
{
    trace->has_names = true;
    if (trace->load_names)
        trace->load_names(trace);
    struct table *tables[] = {&trace->instances, &trace->launches,  &trace->labels,
                              &trace->operators, &trace->arguments, &trace->operands};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_group(tables[i], false, &trace->batch_keys);
        table_sort(tables[i], arrlenu(trace->batches));
    }
    settle_labels(&trace->labels, arrlenu(trace->batches));
    settle_labels(&trace->operators, arrlenu(trace->batches));
    SETTLE_NAMES(trace->function_names);
    SETTLE_NAMES(trace->sync_names);
    SETTLE_NAMES(trace->ranges);
    SETTLE_NAMES(trace->streams);
}

static void load_names_of_rank(void *job, size_t rank, unsigned worker)
{
    (void)worker;
    struct trace *trace = ((struct trace *)job)->ranks[rank];
    if (trace)
        load_own_names(trace);
}

void trace_load_names(struct trace *trace)
{
    if (trace->has_names)
        return;
    load_own_names(trace);
    parallel_for(trace->jobs, arrlenu(trace->ranks), load_names_of_rank, trace);
    FOR_EACH (rank, trace->ranks)
        if (*rank) {
            arrappend(trace->notes, (*rank)->notes, arrlenu((*rank)->notes));
            name_shared_ranges(trace, *rank);
        }
    if (!trace->job)
        name_shared_ranges(trace, trace);
    if (trace->vocabulary && trace->vocabulary->load)
        trace->vocabulary->load(trace);
}

struct task_rows {
    const void *first, *end; /* `end` is that of the batch */
};

/* Each rank keeps its own tables of names, and counts its batches from 0. */
#define ROWS_OF(table, trace, batch, key) \
    rows_of(&rank_trace(trace, batch)->table, (batch)-rank_trace(trace, batch)->first_batch, (uint64_t)(key))

static struct task_rows rows_of(const struct table *table, size_t batch, uint64_t key)
{
    return (struct task_rows){table_find(table, batch, key), table_rows(table, batch + 1)};
}

int32_t task_function_key(const struct trace *trace, size_t batch, int64_t task)
{
    const struct trace *own = rank_trace(trace, batch);
    const uint64_t *instances = table_rows(&own->instances, batch - own->first_batch);
    size_t count = table_count(&own->instances, batch - own->first_batch);
    uint64_t prefix = (uint64_t)task >> OP_BITS;
    size_t place = lower_bound(instances, count, sizeof *instances, prefix << 32);
    return place < count && instances[place] >> 32 == prefix ? (int32_t)instances[place] : 0;
}

const char *function_name(const struct trace *trace, int32_t key)
{
    const struct name *entry = FIND_NAME(trace->function_names, (uint32_t)key);
    return entry && *entry->name ? entry->name : NULL;
}

const char *slot_name(const struct trace *trace, int32_t id)
{
    const struct slot *slot = trace_slot(trace, id);
    return slot ? slot->name : NULL;
}

const char *operator_name(const struct trace *trace, size_t batch, int64_t task)
{
    const struct labelled_task *row = ROWS_OF(operators, trace, batch, task).first;
    return row && *row->label->text ? row->label->text : NULL;
}

const struct task_label *task_label(const struct trace *trace, size_t batch, int64_t task)
{
    const struct labelled_task *row = ROWS_OF(labels, trace, batch, task).first;
    return row ? row->label : NULL;
}

const struct launch *task_launch(const struct trace *trace, size_t batch, int64_t task)
{
    return ROWS_OF(launches, trace, batch, task).first;
}

const struct stream *task_stream(const struct trace *trace, size_t batch, int64_t task)
{
    const struct launch *launch = task_launch(trace, batch, task);
    return launch && launch->stream_no != NO_STREAM_NO ? FIND_NAME(rank_trace(trace, batch)->streams, launch->stream_no)
                                                       : NULL;
}

const char *sync_object_name(const struct trace *trace, uint32_t object)
{
    const struct sync_object *named = &trace->sync_objects[object];
    const struct name *entry = FIND_NAME((trace->job ? trace->ranks[named->rank] : trace)->sync_names, named->own_id);
    return entry && *entry->name ? entry->name : NULL;
}

const struct named_range *access_range(const struct trace *trace, const struct access *access)
{
    const struct view *view = access_view(trace, access);
    return view ? FIND_NAME(trace->ranges, view->range_id) : NULL;
}

const struct operator_argument *access_argument(const struct trace *trace, size_t batch, const struct access *access)
{
    struct task_rows rows = ROWS_OF(arguments, trace, batch, access->task);
    const struct operator_argument *found = NULL;
    for (const struct operator_argument *argument = access->is_cell ? NULL : rows.first;
         argument && argument != rows.end && argument->task == access->task; argument++)
        if (argument->address == access_allocation(trace, access).begin &&
            (argument->io == IO_INPUT) == (access->kind == ACCESS_READ) && (!found || argument->index < found->index))
            found = argument;
    return found;
}

const char *operand_name(const struct trace *trace, size_t batch, const struct access *access)
{
    struct task_rows rows = ROWS_OF(operands, trace, batch, access->task);
    const char *found = NULL;
    for (const struct operand *operand = access->is_cell ? NULL : rows.first;
         operand && operand != rows.end && operand->task == access->task; operand++)
        if (operand->kind == access->kind &&
            region_covers(one_run(operand->base, operand->end - operand->base), access_region(trace, access)) &&
            (!found || strcmp(operand->name, found) < 0))
            found = operand->name;
    return found;
}
