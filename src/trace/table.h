/* Rows of one kind, kept by batch. Rows carry no batch number: runs of neighbouring rows share one. */
#ifndef DEPVERIFY_TRACE_TABLE_H
#define DEPVERIFY_TRACE_TABLE_H

#include "base/key_index.h"

struct table_run {
    uint32_t seq, first_row;
    bool falls_back; /* it sorts before the row above it, as the first row of a relaunched kernel does */
};

struct table {
    char *bytes;
    size_t row_size, row_count;
    struct table_run *runs;
    uint64_t first_order, last_order;
    uint32_t *batch_starts; /* once grouped */
};

/* A batch is known by its launch and its seqNo. */
static inline uint64_t batch_key(uint32_t launch, uint32_t seq)
{
    return (uint64_t)launch << 32 | seq;
}

void table_start_run(struct table *table, uint32_t seq, uint64_t order);

/* Says which batch the next rows belong to. `order` rises within a batch, unless a new launch starts. */
static inline void table_mark(struct table *table, uint32_t seq, uint64_t order)
{
    if (!arrlenu(table->runs) || arrlast(table->runs).seq != seq || order < table->last_order)
        table_start_run(table, seq, order);
    table->last_order = order;
}

static inline void *table_add_row(struct table *table, size_t row_size)
{
    table->row_size = row_size;
    table->row_count++;
    return arraddnptr(table->bytes, row_size);
}
#define TABLE_ADD(table, type) (*(type *)table_add_row(table, sizeof(type)))

/* NULL if no row was added since the table was last marked with another batch. */
static inline const void *table_last_of_run(const struct table *table)
{
    return table->row_count > arrlast(table->runs).first_row ? table->bytes + (table->row_count - 1) * table->row_size
                                                             : NULL;
}

/* Fails if so many more rows would be too many. */
void table_require_room(const struct table *table, size_t count);
void table_append(struct table *table, uint32_t seq, const void *rows, size_t count, size_t row_size);
uint32_t table_seq_of(const struct table *table, size_t row);
/* Moves all of `part` to the end of `table`. */
void table_merge(struct table *table, struct table *part);
size_t table_run_length(const struct table *table, size_t run);
size_t table_launch_count(const struct table *table);
void table_list_batches(const struct table *table, bool by_launch, struct key_index *batches);
/* Puts the rows in the order of `batches`, and drops those that are in none. A second call does nothing. */
void table_group(struct table *table, bool by_launch, const struct key_index *batches);
/* The same for an array with an item for each row, or NULL. It comes before the table's own grouping. */
void table_group_column(const struct table *table, uint32_t **column, bool by_launch, const struct key_index *batches);
void table_free(struct table *table);

#define FOR_ALL_ROWS(type, row, table)                                                                             \
    for (__typeof__(type) *(row) = (void *)(table)->bytes, *row##_end = (row) ? (row) + (table)->row_count : NULL; \
         (row) != row##_end; (row)++)

/* The rest is for grouped tables. */

static inline size_t table_start(const struct table *table, size_t batch)
{
    return table->batch_starts ? table->batch_starts[batch] : 0;
}

static inline size_t table_count(const struct table *table, size_t batch)
{
    return table_start(table, batch + 1) - table_start(table, batch);
}

static inline void *table_rows(const struct table *table, size_t batch)
{
    static max_align_t nothing;
    return table->bytes ? table->bytes + table_start(table, batch) * table->row_size : (char *)&nothing;
}

#define FOR_EACH_ROW(type, row, table, batch)                                                                \
    for (__typeof__(type) *(row) = table_rows(table, batch), *row##_end = (row) + table_count(table, batch); \
         (row) != row##_end; (row)++)

/* Sorts each batch, for rows that start with a uint64_t key, such as a task id. */
void table_sort(struct table *table, size_t batch_count);
/* For a sorted table whose rows are bare keys. */
void table_drop_repeats(struct table *table, size_t batch_count);
/* The first row of a sorted batch with that key, or NULL. */
void *table_find(const struct table *table, size_t batch, uint64_t key);

#endif
