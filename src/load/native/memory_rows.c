#include "load/native/memory_rows.h"

#include "load/accesses.h"

static bool require_no_negative_extent(const struct memory_row *memory)
{
    int column = has_negative(memory->box.shape) ? MEMORY_SHAPE : MEMORY_RAW_SHAPE;
    bool is_negative = has_negative(memory->row->values[column].items);
    if (is_negative)
        csv_reject(memory->row, column, "an extent is negative");
    return !is_negative;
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

static void take_memory_row(struct csv_row *row)
{
    const struct csv_value *values = row->values;
    struct part *part = row->part;
    struct memory_row memory;
    if (!start_memory_row(row, &memory))
        return;
    memory.view.range_id = (uint32_t)values[MEMORY_TENSOR].bits;
    if (values[MEMORY_KEY].number) {
        table_mark(&part->instances, (uint32_t)values[MEMORY_SEQ].number, 0);
        add_instance(part, values[MEMORY_FUNC].bits, values[MEMORY_KEY].number);
    }
    if (values[MEMORY_CONCRETE].number)
        add_view_row(&memory);
    else
        add_unknown_access(&memory);
}

void read_memory_rows(struct native *native)
{
    static const struct column columns[MAX_COLUMNS] = {
        COMMON_MEMORY_COLUMNS,
        [MEMORY_SHAPE] = DIMS_COLUMN(false),
        [MEMORY_KEY] = KEY_COLUMN(true),
        [MEMORY_TENSOR] = {COLUMN_INTEGER, true, -INT64_MAX, INT64_MAX},
    };
    *outcome_of(native, &dv_memory_file) = read_large_file(&native->loader, &dv_memory_file, columns, take_memory_row);
}
