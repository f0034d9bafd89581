/* What the readers of the recorder's files share. */
#ifndef DEPVERIFY_LOAD_NATIVE_NATIVE_H
#define DEPVERIFY_LOAD_NATIVE_NATIVE_H

#include "load/loader.h"
#include "load/native/info.h"

#include <stdatomic.h>

#define DOUBT_COLUMN(is_optional)                     \
    {                                                 \
        COLUMN_INTEGER, is_optional, .max = INT64_MAX \
    }

struct shared_id {
    uint64_t id, key;
};

struct native {
    struct loader loader;
    struct trace_info info;
    struct csv_outcome files[MAX_TRACE_FILES];            /* by place in dv_trace_files */
    _Atomic uint64_t doubts_of_accesses, doubts_of_edges; /* see doubt_bit() */
    bool has_spaces, has_gap_in_order;
    uint32_t last_edge_seq;
    uint64_t last_inherited; /* the highest id among such allocations */

    /* Arrays that are needed only while their files are read. */
    struct share *shares;
    struct stray_free *strays;
    uint64_t *sync_ids;
    struct shared_id *shared_ids;
    const char **gaps;
};

static inline struct csv_outcome *outcome_of(struct native *native, const struct file_format *format)
{
    size_t place = 0;
    while (dv_trace_files[place].format != format)
        place++;
    return &native->files[place];
}

/* Doubts past the 64th share their bits with others, which only adds reasons to a warning. */
static inline uint64_t doubt_bit(uint64_t doubt)
{
    return UINT64_C(1) << doubt % 64;
}

static inline void note_doubt(_Atomic uint64_t *doubts, uint64_t doubt)
{
    if (!(*doubts & doubt_bit(doubt)))
        *doubts |= doubt_bit(doubt);
}

/* For a column that only some rows need. Returns false if it rejects the row. */
static inline bool require_field(struct csv_row *row, int column)
{
    if (!csv_given(row, column))
        csv_reject(row, column, "the field is empty");
    return csv_given(row, column);
}

static inline void note_function(const struct csv_row *row, int seq_column, int task_column, int key_column)
{
    struct part *part = row->part;
    if (!row->values[key_column].number)
        return;
    table_mark(&part->instances, (uint32_t)row->values[seq_column].number, 0);
    add_instance(part, row->values[task_column].bits >> OP_BITS, row->values[key_column].number);
}

#endif
