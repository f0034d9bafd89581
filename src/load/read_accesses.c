/* Cell rows and memory rows become accesses: one for each run of cells, and for each region of a view. */
#include "base/text.h"
#include "csv/csv_field.h"
#include "load/loader.h"
#include "trace/box.h"

#include <inttypes.h>

/* How PyPTO logs a leading dimension that is known only at run time. */
#define DYNAMIC_EXTENT INT64_MAX
/* A spreadsheet keeps 15 digits, and may write zeros for the rest. */
#define FIRST_ROUNDED_NUMBER UINT64_C(1000000000000000)

enum { PYPTO_PADDING = 512 };

static bool ids_agree(struct csv_row *row, int func_column, int op_column, int task_column)
{
    const struct loader *loader = row->context;
    int64_t func = row->values[func_column].number, op = row->values[op_column].number;
    int64_t task = row->values[task_column].number, expected = func << loader->trace->op_bits | op;
    if (task != expected)
        csv_reject(row, task_column,
                   "%" PRId64 " disagrees with funcIdx %" PRId64 " and opIdx %" PRId64 ", which make %" PRId64, task,
                   func, op, expected);
    return task == expected;
}

static void mark_batch(struct csv_row *row, int seq_column, int order_column)
{
    const struct loader *loader = row->context;
    struct part *part = row->part;
    uint64_t order = loader->by_launch ? row->values[order_column].bits : 0;
    table_mark(&part->accesses, (uint32_t)row->values[seq_column].number, order);
    table_mark(&part->remarks, (uint32_t)row->values[seq_column].number, order);
}

static void report_cell_past_grid(const struct csv_row *row, const struct slot *slot, int64_t cell)
{
    struct remark remark =
        remark_of(DEPV_RULE_OUT_OF_BOUNDS, 0,
                  mem_printf("cell %" PRId64 " is past the %" PRId64 " cells", cell, slot->cell_count),
                  "the task touches data outside the tensor, or the slot's grid is declared too small");
    remark.slot = slot->id;
    remark.second = row->values[CELL_TASK].number;
    remark.cells = mem_printf("[%" PRId64 "]", cell);
    add_remark(row, &dv_cell_file, remark);
}

static void take_cell_row(struct csv_row *row)
{
    const struct loader *loader = row->context;
    struct part *part = row->part;
    const struct csv_value *values = row->values;
    if (!ids_agree(row, CELL_FUNC, CELL_OP, CELL_TASK))
        return;
    mark_batch(row, CELL_SEQ, CELL_FUNC);

    const int64_t *runs = values[CELL_LIST].items;
    uint64_t slot_start = values[CELL_SLOT].bits << CELL_BITS;
    struct access access = {.begin = slot_start,
                            .task = values[CELL_TASK].bits,
                            .kind = values[CELL_ACCESS].bits,
                            .is_cell = true,
                            .line = row->line};
    if (!values[CELL_CONCRETE].number || !arrlenu(runs)) {
        access.unknown = !values[CELL_CONCRETE].number;
        access.touches_nothing = !access.unknown;
        access.extent = UINT32_MAX;
        TABLE_ADD(&part->accesses, struct access) = access;
        return;
    }
    int64_t highest = 0;
    for (size_t i = 0; i < arrlenu(runs); i += 2) {
        access.begin = slot_start | (uint64_t)runs[i];
        access.extent = (uint32_t)(runs[i + 1] - runs[i]);
        TABLE_ADD(&part->accesses, struct access) = access;
        highest = GREATER(highest, runs[i + 1]);
    }
    const struct slot *slot = trace_slot(loader->trace, access_slot(&access));
    if (slot && slot->is_bounded && highest >= slot->cell_count)
        report_cell_past_grid(row, slot, highest);
}

struct memory_row {
    struct part *part;
    struct access access;
    bool keeps_element_size; /* for rows of the same allocation that lack it */
    struct view view;
};

static void add_memory_access(struct region region, void *context)
{
    struct memory_row *row = context;
    struct access access = row->access;
    access.begin = region.begin;
    access.has_view = region.begin != row->view.base || region.run != row->view.end - row->view.base ||
                      region.run > UINT32_MAX || row->view.range_id || row->keeps_element_size;
    access.extent = access.has_view ? share_view(row->part, &row->view, region) : (uint32_t)(region.run - 1);
    TABLE_ADD(&row->part->accesses, struct access) = access;
}

static void add_unknown_access(struct memory_row *row)
{
    row->access.unknown = true;
    row->access.element_unsized = row->access.whole_tensor = false;
    row->view.end = GREATER(row->view.end, row->view.base + (row->view.base < UINT64_MAX));
    add_memory_access(one_run(row->view.base, GREATER(row->view.end - row->view.base, 1)), row);
}

static void add_list(char **text, const char *name, const int64_t *items)
{
    text_printf(text, "%s [", name);
    FOR_EACH (item, items)
        text_printf(text, "%s%" PRId64, item == items ? "" : ";", *item);
    text_add(text, "]");
}

static void report_view_past_tensor(const struct csv_row *row, const struct box *box)
{
    char *headline = NULL;
    add_list(&headline, "the view at offset", box->offset);
    add_list(&headline, " of shape", box->shape);
    add_list(&headline, " is past its tensor's shape", box->raw_shape);
    struct remark remark = remark_of(DEPV_RULE_OUT_OF_BOUNDS, 0, headline,
                                     "the task touches memory outside the tensor; clip the view to the valid shape");
    remark.second = row->values[MEMORY_TASK].number;
    add_remark(row, &dv_memory_file, remark);
}

static bool has_negative(const int64_t *items)
{
    FOR_EACH (item, items)
        if (*item < 0)
            return true;
    return false;
}

static bool box_is_well_formed(struct csv_row *row, const struct box *box)
{
    int uneven = arrlenu(box->offset) != box->rank ? MEMORY_OFFSET : MEMORY_SHAPE;
    if (arrlenu(row->values[uneven].items) != box->rank) {
        csv_reject(row, uneven, "it has %zu dimensions, but rawShape has %zu", arrlenu(row->values[uneven].items),
                   box->rank);
        return false;
    }
    const struct loader *loader = row->context;
    int negative = has_negative(box->shape) ? MEMORY_SHAPE : MEMORY_RAW_SHAPE;
    if (!loader->is_pypto && has_negative(row->values[negative].items)) {
        csv_reject(row, negative, "an extent is negative");
        return false;
    }
    return true;
}

/* PyPTO logs an indexed store with a shape of zeros, and an address that it does not know as 0. */
static bool pypto_hides_region(const struct memory_row *memory, const struct box *box)
{
    bool all_zeros = box->rank > 0;
    for (size_t d = 0; d < box->rank; d++)
        all_zeros &= box->shape[d] == 0;
    return memory->view.base == 0 || has_negative(box->shape) || has_negative(box->raw_shape) ||
           (all_zeros && memory->access.kind == ACCESS_WRITE && memory->access.location == LOCATION_INCAST);
}

static void add_box(struct csv_row *row, struct memory_row *memory, struct box *box)
{
    const struct loader *loader = row->context;
    bool inside = box_is_inside(box), sized = true;
    if (!inside)
        report_view_past_tensor(row, box);
    if (box->rank > 0 && box->raw_shape[0] == DYNAMIC_EXTENT &&
        memory->view.end - memory->view.base != DYNAMIC_EXTENT) {
        box->element_bytes = 1;
        memory->part->has_unsized_elements = memory->keeps_element_size = true;
        memory->access.element_unsized = true;
    } else {
        sized = size_box_elements(box, memory->view.end - memory->view.base);
    }
    if (!sized && inside && !loader->is_pypto) {
        csv_reject(row, MEMORY_RAW_SHAPE, "the tensor has more elements than base to end has bits");
        return;
    }
    memory->access.whole_tensor = box_is_whole(box);
    memory->view.element_bytes = (uint16_t)LESSER(box->element_bytes, UINT16_MAX);
    size_t count_before = memory->part->accesses.row_count;
    if (!sized || !box_regions(box, add_memory_access, memory))
        add_unknown_access(memory);
    memory->access.touches_nothing = memory->part->accesses.row_count == count_before;
}

static bool may_be_rounded(uint64_t address)
{
    while (address >= FIRST_ROUNDED_NUMBER && address % 10 == 0)
        address /= 10;
    return address < FIRST_ROUNDED_NUMBER;
}

/* Zeros alone may be chance, so the allocation must also have a size that its tensor cannot have. */
static __attribute__((cold, noinline)) bool was_rounded(const struct loader *loader, const struct view *view,
                                                        const struct box *box)
{
    uint64_t bytes = view->end - view->base;
    bool is_padded = loader->is_pypto && bytes > 0 && bytes % PYPTO_PADDING == 0;
    return may_be_rounded(view->base) && may_be_rounded(view->end) && !is_padded && tensor_misfits(box, bytes);
}

static void take_memory_row(struct csv_row *row)
{
    const struct loader *loader = row->context;
    const struct csv_value *values = row->values;
    if (!ids_agree(row, MEMORY_FUNC, MEMORY_OP, MEMORY_TASK))
        return;
    struct memory_row memory = {
        .part = row->part,
        .access = {.task = values[MEMORY_TASK].bits,
                   .kind = values[MEMORY_ACCESS].bits,
                   .location = values[MEMORY_LOCATION].bits,
                   .line = row->line},
        .view = {.base = values[MEMORY_BASE].bits,
                 .end = values[MEMORY_END].bits,
                 .range_id = (uint32_t)values[MEMORY_TENSOR].bits},
        .keeps_element_size = loader->is_pypto,
    };
    struct box box = {.base = memory.view.base,
                      .rank = arrlenu(values[MEMORY_RAW_SHAPE].items),
                      .offset = values[MEMORY_OFFSET].items,
                      .shape = values[MEMORY_SHAPE].items,
                      .raw_shape = values[MEMORY_RAW_SHAPE].items};
    if (memory.view.end < memory.view.base) {
        csv_reject(row, MEMORY_END, "%" PRIu64 " is below the base, %" PRIu64, memory.view.end, memory.view.base);
        return;
    }
    bool concrete = values[MEMORY_CONCRETE].number;
    if (concrete && !box_is_well_formed(row, &box))
        return;
    if (memory.view.base >= FIRST_ROUNDED_NUMBER && concrete && was_rounded(loader, &memory.view, &box)) {
        csv_reject(row, MEMORY_BASE,
                   "%" PRIu64
                   " has only zeros after 15 digits, and base to end does not fit rawShape: " ROUNDED_BY_SPREADSHEET,
                   memory.view.base);
        return;
    }

    mark_batch(row, MEMORY_SEQ, MEMORY_TASK);
    if (values[MEMORY_KEY].number) {
        table_mark(&memory.part->instances, (uint32_t)values[MEMORY_SEQ].number, 0);
        add_instance(memory.part, values[MEMORY_FUNC].bits, values[MEMORY_KEY].number);
    }
    if (!concrete || (loader->is_pypto && pypto_hides_region(&memory, &box)))
        add_unknown_access(&memory);
    else if (box_is_empty(&box))
        memory.access.touches_nothing = true;
    else
        add_box(row, &memory, &box);
    /* The row still shows that its task was logged. */
    if (memory.access.touches_nothing)
        TABLE_ADD(&memory.part->accesses, struct access) = memory.access;
}

void read_accesses(struct loader *loader)
{
    static const struct column cell_columns[] = {
        [CELL_SEQ] = SEQ_COLUMN,
        [CELL_SLOT] = SLOT_COLUMN,
        [CELL_FUNC] = FUNC_COLUMN,
        [CELL_OP] = OP_COLUMN,
        [CELL_TASK] = TASK_COLUMN,
        [CELL_ACCESS] = {COLUMN_WORD, .words = dv_access_words},
        [CELL_LIST] = {COLUMN_RANGES, .max = UINT32_MAX},
        [CELL_CONCRETE] = {COLUMN_FLAG},
    };
    /* PyPTO's graph has the function keys, and its tensor ids name no range. */
    enum column_type only_ours = loader->is_pypto ? COLUMN_UNUSED : COLUMN_INTEGER;
    const struct column memory_columns[] = {
        [MEMORY_SEQ] = SEQ_COLUMN,
        [MEMORY_FUNC] = FUNC_COLUMN,
        [MEMORY_OP] = OP_COLUMN,
        [MEMORY_TASK] = TASK_COLUMN,
        [MEMORY_KEY] = {only_ours, true, INT32_MIN, INT32_MAX},
        [MEMORY_ACCESS] = {COLUMN_WORD, .words = dv_access_words},
        [MEMORY_BASE] = {COLUMN_UNSIGNED},
        [MEMORY_END] = {COLUMN_UNSIGNED},
        [MEMORY_OFFSET] = DIMS_COLUMN(false),
        [MEMORY_SHAPE] = DIMS_COLUMN(false),
        [MEMORY_RAW_SHAPE] = DIMS_COLUMN(false),
        [MEMORY_LOCATION] = {loader->is_pypto ? COLUMN_WORD : COLUMN_UNUSED, .words = dv_location_words},
        [MEMORY_CONCRETE] = {COLUMN_FLAG},
        [MEMORY_TENSOR] = {only_ours, true, -INT64_MAX, INT64_MAX},
    };
    loader->access_table = &loader->trace->cells;
    loader->cell_file = read_large_file(loader, &dv_cell_file, cell_columns, take_cell_row);
    loader->access_table = &loader->trace->memory;
    loader->memory_file = read_large_file(loader, &dv_memory_file, memory_columns, take_memory_row);
    loader->access_table = NULL;
    loader->trace->access_rows = loader->cell_file.rows + loader->memory_file.rows;
}
