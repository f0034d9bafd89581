#include "trace/table.h"

enum { MAX_ROWS = INT32_MAX };

static bool falls_back(const struct table *table, uint32_t seq, uint64_t order)
{
    if (!arrlenu(table->runs))
        return false;
    uint32_t last_seq = arrlast(table->runs).seq;
    return seq < last_seq || (seq == last_seq && order < table->last_order);
}

void table_start_run(struct table *table, uint32_t seq, uint64_t order)
{
    if (!arrlenu(table->runs))
        table->first_order = order;
    struct table_run run = {seq, (uint32_t)table->row_count, falls_back(table, seq, order)};
    arrput(table->runs, run);
}

void table_require_room(const struct table *table, size_t count)
{
    if (table->row_count + count > MAX_ROWS)
        fail("the trace is past the limit of %d rows of one kind", MAX_ROWS);
}

void table_append(struct table *table, uint32_t seq, const void *rows, size_t count, size_t row_size)
{
    if (!count)
        return;
    table_require_room(table, count);
    table_mark(table, seq, 0);
    table->row_size = row_size;
    table->row_count += count;
    size_t size = count * row_size;
    arrappend(table->bytes, rows, size);
}

uint32_t table_seq_of(const struct table *table, size_t row)
{
    size_t low = 0;
    for (size_t high = arrlenu(table->runs); high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(table->runs[middle].first_row <= row ? &low : &high) = middle;
    }
    return table->runs[low].seq;
}

void table_merge(struct table *table, struct table *part)
{
    if (!arrlenu(part->runs))
        return;
    table_require_room(table, part->row_count);
    table_mark(table, part->runs[0].seq, part->first_order);
    for (size_t i = 1; i < arrlenu(part->runs); i++) {
        part->runs[i].first_row += (uint32_t)table->row_count;
        arrput(table->runs, part->runs[i]);
    }
    table->last_order = part->last_order;
    table->row_size = GREATER(table->row_size, part->row_size);
    table->row_count += part->row_count;
    arrappend(table->bytes, part->bytes, arrlenu(part->bytes));
    part->row_count = 0;
    arrclear(part->bytes);
    arrclear(part->runs);
}

size_t table_launch_count(const struct table *table)
{
    size_t count = arrlenu(table->runs) > 0;
    FOR_EACH (run, table->runs)
        count += run->falls_back;
    return count;
}

void table_list_batches(const struct table *table, bool by_launch, struct key_index *batches)
{
    uint32_t launch = 0;
    FOR_EACH (run, table->runs) {
        launch += by_launch && run->falls_back;
        key_index_add(batches, batch_key(launch, run->seq));
    }
}

size_t table_run_length(const struct table *table, size_t run)
{
    return (run + 1 < arrlenu(table->runs) ? table->runs[run + 1].first_row : table->row_count) -
           table->runs[run].first_row;
}

static void gather_runs(struct table *table, const uint32_t *run_batches, size_t batch_count)
{
    uint32_t *next = NEW_ARRAY(uint32_t, batch_count + 1);
    memcpy(next, table->batch_starts, (batch_count + 1) * sizeof *next);
    char *gathered = NULL;
    arrresize(gathered, table->batch_starts[batch_count] * table->row_size);
    for (size_t run = 0; run < arrlenu(table->runs); run++) {
        if (run_batches[run] == NO_RANK)
            continue;
        memcpy(gathered + next[run_batches[run]] * table->row_size,
               table->bytes + table->runs[run].first_row * table->row_size,
               table_run_length(table, run) * table->row_size);
        next[run_batches[run]] += (uint32_t)table_run_length(table, run);
    }
    mem_free(next);
    arrfree(table->bytes);
    table->bytes = gathered;
}

void table_group(struct table *table, bool by_launch, const struct key_index *batches)
{
    size_t batch_count = arrlenu(batches->keys), run_count = arrlenu(table->runs), dropped = 0;
    if (table->row_count == 0)
        arrfree(table->runs);
    if (!table->runs)
        return;
    uint32_t *run_batches = NEW_ARRAY(uint32_t, run_count), launch = 0;
    table->batch_starts = NEW_ZEROED(uint32_t, batch_count + 1);
    bool in_order = true;
    for (size_t run = 0; run < run_count; run++) {
        launch += by_launch && table->runs[run].falls_back;
        uint32_t batch = run_batches[run] = key_index_rank(batches, batch_key(launch, table->runs[run].seq));
        in_order &= run == 0 || batch >= run_batches[run - 1];
        if (batch == NO_RANK)
            dropped += table_run_length(table, run);
        else
            table->batch_starts[batch + 1] += (uint32_t)table_run_length(table, run);
    }
    for (size_t batch = 0; batch < batch_count; batch++)
        table->batch_starts[batch + 1] += table->batch_starts[batch];
    if (!in_order)
        gather_runs(table, run_batches, batch_count);
    table->row_count -= dropped;
    mem_free(run_batches);
    arrfree(table->runs);
}

void table_group_column(const struct table *table, uint32_t **column, bool by_launch, const struct key_index *batches)
{
    if (!*column || !arrlenu(table->runs))
        return;
    struct table beside = {.row_size = sizeof **column, .row_count = table->row_count};
    arrappend(beside.runs, table->runs, arrlenu(table->runs));
    beside.bytes = (char *)*column;
    table_group(&beside, by_launch, batches);
    *column = (uint32_t *)beside.bytes;
    stbds_header(*column)->length = stbds_header(*column)->capacity = beside.row_count;
    mem_free(beside.batch_starts);
}

void table_free(struct table *table)
{
    arrfree(table->bytes);
    arrfree(table->runs);
    mem_free(table->batch_starts);
    *table = (struct table){0};
}

void table_sort(struct table *table, size_t batch_count)
{
    for (size_t batch = 0; table->row_count && batch < batch_count; batch++)
        if (table->row_size == sizeof(uint64_t))
            sort_keys(table_rows(table, batch), table_count(table, batch));
        else
            sort_records(table_rows(table, batch), table_count(table, batch), table->row_size, leading_key, NULL);
}

void table_drop_repeats(struct table *table, size_t batch_count)
{
    uint64_t *rows = (uint64_t *)table->bytes;
    uint32_t kept = 0;
    for (size_t batch = 0, row = 0; table->row_count && batch < batch_count; batch++) {
        for (uint32_t first = kept; row < table->batch_starts[batch + 1]; row++)
            if (kept == first || rows[row] != rows[kept - 1])
                rows[kept++] = rows[row];
        table->batch_starts[batch + 1] = kept;
    }
    if (kept == table->row_count)
        return;
    char *fewer = NULL;
    size_t size = kept * sizeof *rows;
    arrappend(fewer, rows, size);
    arrfree(table->bytes);
    table->bytes = fewer;
    table->row_count = kept;
}

void *table_find(const struct table *table, size_t batch, uint64_t key)
{
    char *rows = table_rows(table, batch);
    size_t count = table_count(table, batch), place = lower_bound(rows, count, table->row_size, key);
    return place < count && leading_key(rows + place * table->row_size, NULL) == key ? rows + place * table->row_size
                                                                                     : NULL;
}
