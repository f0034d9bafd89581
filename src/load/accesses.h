/* Cell rows and memory rows become accesses: one for each run of cells, and for each region of a view. */
#ifndef DEPVERIFY_LOAD_ACCESSES_H
#define DEPVERIFY_LOAD_ACCESSES_H

#include "load/loader.h"
#include "trace/box.h"

/* In the recorder's rows, one that is not concrete stands for some of the cells that it lists, if it lists any; and
 * evenly spaced runs may become one access with a view. */
struct csv_outcome read_cell_rows(struct loader *loader, bool is_recorders);

/* Memory rows mean more to each source, which so reads them itself: with these columns, and with the calls below. */
#define COMMON_MEMORY_COLUMNS                                                                                        \
    [MEMORY_SEQ] = SEQ_COLUMN, [MEMORY_FUNC] = FUNC_COLUMN, [MEMORY_OP] = OP_COLUMN, [MEMORY_TASK] = TASK_COLUMN,    \
    [MEMORY_ACCESS] = {COLUMN_WORD, .words = dv_access_words}, [MEMORY_BASE] = {COLUMN_UNSIGNED},                    \
    [MEMORY_END] = {COLUMN_UNSIGNED}, [MEMORY_OFFSET] = DIMS_COLUMN(false), [MEMORY_RAW_SHAPE] = DIMS_COLUMN(false), \
    [MEMORY_CONCRETE] = {COLUMN_FLAG}

struct memory_row {
    struct csv_row *row;
    struct access access; /* what the row's accesses have in common */
    struct view view;
    struct box box;
    bool keeps_view; /* also for an access to all of its allocation */
};

/* These three return false if they reject the row. */
bool start_memory_row(struct csv_row *row, struct memory_row *memory);
bool require_even_ranks(const struct memory_row *memory);
/* Rejects addresses that a spreadsheet has rounded. Allocations may be padded to `padding` bytes, unless that is 0. */
bool require_exact_addresses(const struct memory_row *memory, uint64_t padding);

bool has_negative(const int64_t *items);
/* Returns whether the box is inside its tensor, and adds a flaw if not. */
bool check_box_bounds(const struct memory_row *memory);

/* Each row needs one of these. `context` is a struct memory_row, and a box must have been sized. */
void add_memory_region(struct region region, void *context);
void add_memory_box(struct memory_row *memory);
void add_unknown_access(struct memory_row *memory); /* some part of the allocation */
void add_empty_access(struct memory_row *memory);   /* it still shows that its task was logged */

/* flaw.detail of a view that is out of bounds: its offset, shape and rawShape follow each other. For a cell,
 * flaw.number is the highest one of its row. */
struct stray_view {
    uint64_t rank;
    int64_t lists[];
};
extern const struct flaw_kind cell_past_grid, view_past_tensor;

#endif
