#include "load/accesses.h"

#include "base/text.h"
#include "base/thresholds.h"
#include "csv/csv_field.h"

#include <inttypes.h>

/* A spreadsheet keeps 15 digits, and may write zeros for the rest. */
#define FIRST_ROUNDED_NUMBER UINT64_C(1000000000000000)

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

static void mark_batch(struct csv_row *row, struct table *accesses, int seq_column, int order_column)
{
    const struct loader *loader = row->context;
    uint64_t order = loader->by_launch ? row->values[order_column].bits : 0;
    table_mark(accesses, (uint32_t)row->values[seq_column].number, order);
    table_mark(&((struct part *)row->part)->flaw_places, (uint32_t)row->values[seq_column].number, order);
}

static struct flaw flaw_in_row(const struct flaw_kind *kind, const struct access *access)
{
    struct flaw flaw = flaw_of(kind, NO_BATCH);
    flaw.second = (int64_t)access->task;
    flaw.line = access->line;
    flaw.slot = access_slot(access);
    return flaw;
}

static void word_cell_past_grid(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    text_printf(wording->headline, "cell %" PRId64 " is past the %" PRId64 " cells", flaw->number,
                trace_slot(rank_trace(trace, flaw->batch), flaw->slot)->cell_count);
    text_printf(wording->cells, "[%" PRId64 "]", flaw->number);
}

const struct flaw_kind cell_past_grid = {
    DEPV_RULE_OUT_OF_BOUNDS, .file = &dv_cell_file, .word = word_cell_past_grid,
    .advice = "the task touches data outside the tensor, or the slot's grid is declared too small"};

/* How many runs, from the first on, have its length and rise by one stride, as those of a block of columns do. */
static size_t count_even_runs(const int64_t *runs, size_t count)
{
    int64_t stride = count > 1 ? runs[2] - runs[0] : 0;
    size_t even = 1;
    while (even < count && stride > runs[1] - runs[0] && runs[2 * even] - runs[2 * even - 2] == stride &&
           runs[2 * even + 1] - runs[2 * even - 1] == stride)
        even++;
    return even;
}

/* Gives the access the first of the runs, or several, and returns how many. */
static size_t take_runs(struct part *part, struct access *access, const int64_t *runs, size_t count)
{
    uint64_t slot_start = access->begin >> CELL_BITS << CELL_BITS, length = (uint64_t)(runs[1] - runs[0]) + 1;
    size_t even = count_even_runs(runs, count);
    if (even < GREATER(thresholds.strided_runs, 2)) {
        access->begin = slot_start | (uint64_t)runs[0];
        access->extent = (uint32_t)(length - 1);
        access->has_view = false;
        return 1;
    }
    struct level rows = {(uint64_t)(runs[2] - runs[0]), even};
    struct region region = {slot_start | (uint64_t)runs[0], length, (even - 1) * rows.stride + length, 1, &rows};
    place_access(&part->views, access, &(struct view){slot_start, slot_start + (UINT64_C(1) << CELL_BITS)}, region,
                 true);
    return even;
}

static void add_cells(struct csv_row *row, bool is_recorders)
{
    const struct loader *loader = row->context;
    struct part *part = row->part;
    const struct csv_value *values = row->values;
    if (!ids_agree(row, CELL_FUNC, CELL_OP, CELL_TASK))
        return;
    mark_batch(row, &part->cells, CELL_SEQ, CELL_FUNC);

    const int64_t *runs = values[CELL_LIST].items;
    uint64_t slot_start = values[CELL_SLOT].bits << CELL_BITS;
    struct access access = {.begin = slot_start,
                            .task = values[CELL_TASK].bits,
                            .kind = values[CELL_ACCESS].bits,
                            .is_cell = true,
                            .unknown = !values[CELL_CONCRETE].number,
                            .line = row->line};
    if (!arrlenu(runs) || (access.unknown && !is_recorders)) {
        access.touches_nothing = !access.unknown;
        access.extent = UINT32_MAX;
        TABLE_ADD(&part->cells, struct access) = access;
        return;
    }
    int64_t highest = 0;
    for (size_t i = 0, count = arrlenu(runs) / 2; i < count;) {
        i += take_runs(part, &access, runs + 2 * i, is_recorders && !access.unknown ? count - i : 1);
        TABLE_ADD(&part->cells, struct access) = access;
        highest = GREATER(highest, runs[2 * i - 1]);
    }
    const struct slot *slot = trace_slot(loader->trace, access_slot(&access));
    if (slot && slot->is_bounded && highest >= slot->cell_count) {
        struct flaw flaw = flaw_in_row(&cell_past_grid, &access);
        flaw.number = highest;
        add_row_flaw(part, flaw);
    }
}

static void take_cell_row(struct csv_row *row)
{
    add_cells(row, false);
}

static void take_recorders_cell_row(struct csv_row *row)
{
    add_cells(row, true);
}

struct csv_outcome read_cell_rows(struct loader *loader, bool is_recorders)
{
    static const struct column columns[] = {
        [CELL_SEQ] = SEQ_COLUMN,
        [CELL_SLOT] = SLOT_COLUMN,
        [CELL_FUNC] = FUNC_COLUMN,
        [CELL_OP] = OP_COLUMN,
        [CELL_TASK] = TASK_COLUMN,
        [CELL_ACCESS] = {COLUMN_WORD, .words = dv_access_words},
        [CELL_LIST] = {COLUMN_RANGES, .max = UINT32_MAX},
        [CELL_CONCRETE] = {COLUMN_FLAG},
    };
    return read_large_file(loader, &dv_cell_file, columns, is_recorders ? take_recorders_cell_row : take_cell_row);
}

bool start_memory_row(struct csv_row *row, struct memory_row *memory)
{
    const struct csv_value *values = row->values;
    if (!ids_agree(row, MEMORY_FUNC, MEMORY_OP, MEMORY_TASK))
        return false;
    uint64_t base = values[MEMORY_BASE].bits, end = values[MEMORY_END].bits;
    if (end < base) {
        csv_reject(row, MEMORY_END, "%" PRIu64 " is below the base, %" PRIu64, end, base);
        return false;
    }
    memory->row = row;
    memory->access =
        (struct access){.task = values[MEMORY_TASK].bits, .kind = values[MEMORY_ACCESS].bits, .line = row->line};
    memory->view = (struct view){.base = base, .end = end};
    memory->box = (struct box){.base = base,
                               .rank = arrlenu(values[MEMORY_RAW_SHAPE].items),
                               .offset = values[MEMORY_OFFSET].items,
                               .shape = values[MEMORY_SHAPE].items,
                               .raw_shape = values[MEMORY_RAW_SHAPE].items};
    memory->keeps_view = false;
    mark_batch(row, &((struct part *)row->part)->memory, MEMORY_SEQ, MEMORY_TASK);
    return true;
}

bool require_even_ranks(const struct memory_row *memory)
{
    int uneven = arrlenu(memory->box.offset) != memory->box.rank ? MEMORY_OFFSET : MEMORY_SHAPE;
    size_t rank = arrlenu(memory->row->values[uneven].items);
    if (rank != memory->box.rank)
        csv_reject(memory->row, uneven, "it has %zu dimensions, but rawShape has %zu", rank, memory->box.rank);
    return rank == memory->box.rank;
}

static bool may_be_rounded(uint64_t address)
{
    while (address >= FIRST_ROUNDED_NUMBER && address % 10 == 0)
        address /= 10;
    return address < FIRST_ROUNDED_NUMBER;
}

/* Zeros alone may be chance, so the allocation must also have a size that its tensor cannot have. */
bool require_exact_addresses(const struct memory_row *memory, uint64_t padding)
{
    uint64_t base = memory->view.base, bytes = memory->view.end - base;
    if (base < FIRST_ROUNDED_NUMBER || !may_be_rounded(base) || !may_be_rounded(memory->view.end) ||
        (padding && bytes > 0 && bytes % padding == 0) || !tensor_misfits(&memory->box, bytes))
        return true;
    csv_reject(memory->row, MEMORY_BASE,
               "%" PRIu64
               " has only zeros after 15 digits, and base to end does not fit rawShape: " ROUNDED_BY_SPREADSHEET,
               base);
    return false;
}

bool has_negative(const int64_t *items)
{
    FOR_EACH (item, items)
        if (*item < 0)
            return true;
    return false;
}

static void word_view_past_tensor(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    static const char *const openings[] = {"the view at offset", " of shape", " is past its tensor's shape"};
    const struct stray_view *view = flaw->detail;
    for (size_t list = 0; list < COUNT_OF(openings); list++) {
        text_printf(wording->headline, "%s [", openings[list]);
        for (size_t d = 0; d < view->rank; d++)
            text_printf(wording->headline, "%s%" PRId64, d ? ";" : "", view->lists[list * view->rank + d]);
        text_add(wording->headline, "]");
    }
}

/* Rows keep the order of their lines within a batch, and the pieces that were cut off them come last. */
static struct flaw_subject row_of_flaw(const struct trace *trace, const struct flaw *flaw)
{
    const struct access *rows = table_rows(&trace->memory, flaw->batch);
    size_t low = 0, count = table_count(&trace->memory, flaw->batch);
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        /* A trace that lists its tasks has its rows sorted by task. */
        bool is_other_task = trace->lists_tasks && (int64_t)rows[middle].task != flaw->second;
        if (is_other_task ? (int64_t)rows[middle].task < flaw->second : rows[middle].line < flaw->line)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct flaw_subject){.second_access = low < count && rows[low].line == flaw->line ? &rows[low] : NULL};
}

const struct flaw_kind view_past_tensor = {
    DEPV_RULE_OUT_OF_BOUNDS, .subject = row_of_flaw, .file = &dv_memory_file, .word = word_view_past_tensor,
    .advice = "the task touches memory outside the tensor; clip the view to the valid shape"};

bool check_box_bounds(const struct memory_row *memory)
{
    const struct box *box = &memory->box;
    if (box_is_inside(box))
        return true;
    struct part *part = memory->row->part;
    const int64_t *lists[] = {box->offset, box->shape, box->raw_shape};
    int64_t detail[1 + COUNT_OF(lists) * MAX_DIMS] = {(int64_t)box->rank};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        memcpy(detail + 1 + list * box->rank, lists[list], box->rank * sizeof *detail);
    struct flaw flaw = flaw_in_row(&view_past_tensor, &memory->access);
    flaw.detail = pool_keep(&part->pool, detail, (1 + COUNT_OF(lists) * box->rank) * sizeof *detail);
    add_row_flaw(part, flaw);
    return false;
}

void add_memory_region(struct region region, void *context)
{
    struct memory_row *memory = context;
    struct part *part = memory->row->part;
    place_access(&part->views, &memory->access, &memory->view, region, memory->keeps_view);
    TABLE_ADD(&part->memory, struct access) = memory->access;
}

void add_unknown_access(struct memory_row *memory)
{
    struct view *view = &memory->view;
    memory->access.unknown = true;
    view->end = GREATER(view->end, view->base + (view->base < UINT64_MAX));
    add_memory_region(one_run(view->base, GREATER(view->end - view->base, 1)), memory);
}

void add_empty_access(struct memory_row *memory)
{
    memory->access.touches_nothing = true;
    TABLE_ADD(&((struct part *)memory->row->part)->memory, struct access) = memory->access;
}

void add_memory_box(struct memory_row *memory)
{
    const struct table *accesses = &((struct part *)memory->row->part)->memory;
    size_t count_before = accesses->row_count;
    memory->view.element_bytes = (uint16_t)LESSER(box_element_bytes(&memory->box), UINT16_MAX);
    if (!box_regions(&memory->box, add_memory_region, memory))
        add_unknown_access(memory);
    if (accesses->row_count == count_before)
        add_empty_access(memory);
    /* An access to some part of a view may leave any one of its regions untouched. */
    for (size_t row = count_before; accesses->row_count > count_before + 1 && row < accesses->row_count; row++)
        ((struct access *)accesses->bytes)[row].uncertain |= memory->access.unknown;
}
