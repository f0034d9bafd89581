#include "load/native/memory_rows.h"

#include "load/accesses.h"
#include "load/native/lifetimes.h"

struct memory_part {
    struct part part;
    uint32_t *epochs; /* by access, if the trace has spaces */
};

static bool require_no_negative_extent(const struct memory_row *memory)
{
    int column = has_negative(memory->box.shape) ? MEMORY_SHAPE : MEMORY_RAW_SHAPE;
    bool is_negative = has_negative(memory->row->values[column].items);
    if (is_negative)
        csv_reject(memory->row, column, "an extent is negative");
    return !is_negative;
}

/* A row that is not concrete may leave its lists empty or filled with zeros, and then stands for all its bytes. */
static bool states_a_view(const struct box *box)
{
    return box->rank > 0 && arrlenu(box->offset) == box->rank && arrlenu(box->shape) == box->rank &&
           !has_negative(box->shape) && !has_negative(box->raw_shape) && !box_is_empty(box);
}

static void add_view_row(struct memory_row *memory)
{
    struct box *box = &memory->box;
    if (!require_even_ranks(memory) || !require_no_negative_extent(memory) || !require_exact_addresses(memory, 0))
        return;
    if (box_is_empty(box)) {
        add_empty_access(memory);
        return;
    }
    bool is_inside = check_box_bounds(memory);
    if (size_box_elements(box, memory->view.end - memory->view.base))
        add_memory_box(memory);
    else if (is_inside)
        csv_reject(memory->row, MEMORY_RAW_SHAPE, "the tensor has more elements than base to end has bits");
    else
        add_unknown_access(memory);
}

static void add_tensor_row(struct memory_row *memory)
{
    const int64_t *shape = memory->box.shape, *strides = memory->row->values[MEMORY_STRIDES].items;
    struct level levels[MAX_TENSOR_DIMS];
    struct region region;
    uint64_t element_bytes;
    memory->box.rank = arrlenu(shape);
    if (arrlenu(strides) != arrlenu(shape)) {
        csv_reject(memory->row, MEMORY_STRIDES, "it has %zu dimensions, but shape has %zu", arrlenu(strides),
                   arrlenu(shape));
    } else if (!require_no_negative_extent(memory)) {
        return;
    } else if (box_is_empty(&memory->box)) {
        add_empty_access(memory);
    } else if (strided_region(memory->view.base, memory->view.end - memory->view.base, arrlenu(shape), shape, strides,
                              levels, &region, &element_bytes)) {
        memory->view.element_bytes = (uint16_t)LESSER(element_bytes, UINT16_MAX);
        add_memory_region(region, memory);
    } else {
        csv_reject(memory->row, MEMORY_END, "base to end does not fit shape and strides, whatever an element's size");
    }
}

static void take_memory_row(struct csv_row *row)
{
    struct native *native = row->context;
    struct memory_part *part = row->part;
    const struct csv_value *values = row->values;
    struct memory_row memory;
    if (!start_memory_row(row, &memory))
        return;
    memory.view.range_id = (uint32_t)values[MEMORY_TENSOR].bits;
    memory.access.unknown = !values[MEMORY_CONCRETE].number;
    memory.access.uncertain = csv_given(row, MEMORY_DOUBT);
    if (memory.access.uncertain)
        note_doubt(&native->doubts_of_accesses, values[MEMORY_DOUBT].bits);
    note_function(row, MEMORY_SEQ, MEMORY_TASK, MEMORY_KEY);

    if (arrlenu(values[MEMORY_STRIDES].items))
        add_tensor_row(&memory);
    else if (!memory.access.unknown || states_a_view(&memory.box))
        add_view_row(&memory);
    else
        add_unknown_access(&memory);
    while (native->has_spaces && arrlenu(part->epochs) < part->part.memory.row_count)
        arrput(part->epochs, epoch_of(native, values[MEMORY_LAST_ALLOCATION].bits));
}

static void merge_memory_rows(void *filled, void *loader)
{
    struct memory_part *part = filled;
    arrappend(((struct loader *)loader)->trace->memory_allocations, part->epochs, arrlenu(part->epochs));
    arrfree(part->epochs);
    merge_into_trace(filled, loader);
}

void read_memory_rows(struct native *native)
{
    struct trace *trace = native->loader.trace;
    const struct column columns[] = {
        COMMON_MEMORY_COLUMNS,
        [MEMORY_SHAPE] = {COLUMN_LIST, false, -INT64_MAX, INT64_MAX, .max_items = MAX_TENSOR_DIMS},
        [MEMORY_KEY] = KEY_COLUMN(true),
        [MEMORY_TENSOR] = {COLUMN_INTEGER, true, -INT64_MAX, INT64_MAX},
        [MEMORY_STRIDES] = {COLUMN_LIST, true, -INT64_MAX, INT64_MAX, .max_items = MAX_TENSOR_DIMS},
        [MEMORY_DOUBT] = DOUBT_COLUMN(true),
        /* Without it, no access could be told from one made before every allocation. */
        [MEMORY_LAST_ALLOCATION] = {COLUMN_INTEGER, !trace->allocations, .max = INT64_MAX - 1, .may_be_empty = true},
    };
    struct csv_job job = large_file_job(&native->loader, &dv_memory_file, columns, take_memory_row);
    job.part_size = sizeof(struct memory_part);
    job.merge = merge_memory_rows;
    *outcome_of(native, &dv_memory_file) = read_job(&native->loader, &job);
}
