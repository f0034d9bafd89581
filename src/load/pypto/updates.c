/* An update in place, such as a scatter, logs a read of the tensor beside its write. The write stands for both. */
#include "load/pypto/pypto.h"

/* Without the program, an update shows only in that it reads and writes all of a tensor. */
static bool may_be_update(const struct pypto *pypto, const struct access *access)
{
    const struct call_operand *operand = operand_of_row(pypto->loader.trace, access);
    if (operand)
        return access->kind != ACCESS_READ || operand->use.is_destination;
    return is_marked(access, MARK_WHOLE_TENSOR) && !access->unknown && location_of(access) != LOCATION_LOCAL;
}

/* Returns the last read that it dropped, or `last_dropped`. */
static const struct access *drop_reads_of_task(const struct pypto *pypto, struct access *first, struct access *end,
                                               const struct access *last_dropped, struct keyed **writes)
{
    const struct trace *trace = pypto->loader.trace;
    arrclear(*writes);
    for (const struct access *write = first; write < end; write++)
        if (write->kind != ACCESS_READ && !write->touches_nothing && may_be_update(pypto, write))
            arrput(*writes, ((struct keyed){access_view(trace, write)->base, (uint32_t)(write - first), 0}));
    size_t count = arrlenu(*writes);
    if (count > 1)
        sort_keyed(*writes, count);
    for (struct access *read = first; count && read < end; read++) {
        if (read->kind != ACCESS_READ || !may_be_update(pypto, read))
            continue;
        uint64_t base = access_view(trace, read)->base;
        for (size_t i = lower_bound(*writes, count, sizeof **writes, base);
             i < count && (*writes)[i].key == base && !read->touches_nothing; i++) {
            read->touches_nothing = same_allocation(trace, read, &first[(*writes)[i].index]);
            last_dropped = read->touches_nothing ? read : last_dropped;
        }
    }
    return last_dropped;
}

/* A task's writes are logged after its reads. If the file stops between them, a read of the tensor that earlier tasks
 * updated is half of another update. */
static void drop_reads_of_cut_update(const struct pypto *pypto, const struct access *update)
{
    const struct trace *trace = pypto->loader.trace;
    struct access *rows = (struct access *)trace->memory.bytes, *last = rows + trace->memory.row_count - 1;
    for (struct access *read = last; read > update && read->task == last->task && read->kind == ACCESS_READ; read--)
        read->touches_nothing |= may_be_update(pypto, read) && same_allocation(trace, read, update);
}

void drop_reads_of_updates(struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    const struct access *last_dropped = NULL;
    struct keyed *writes = NULL;
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        for (struct row_span rows = no_rows_yet(trace, batch); next_rows(&rows, 0);)
            last_dropped = drop_reads_of_task(pypto, rows.first, rows.end, last_dropped, &writes);
    arrfree(writes);
    if (last_dropped && (pypto->memory_file.torn || pypto->tasks_without_rows))
        drop_reads_of_cut_update(pypto, last_dropped);
}
