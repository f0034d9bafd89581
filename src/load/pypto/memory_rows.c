/* mem_rawtensor_access.csv as PyPTO means it: allocations are padded, and some extents and regions are not known. */
#include "load/accesses.h"
#include "load/pypto/pypto.h"

/* How PyPTO logs a leading dimension that is known only at run time. */
#define DYNAMIC_EXTENT INT64_MAX

enum { PADDING = 512 };

/* PyPTO logs an indexed store with a shape of zeros, and an address that it does not know as 0. */
static bool hides_region(const struct memory_row *memory)
{
    const struct box *box = &memory->box;
    bool all_zeros = box->rank > 0;
    for (size_t d = 0; d < box->rank; d++)
        all_zeros &= box->shape[d] == 0;
    return memory->view.base == 0 || has_negative(box->shape) || has_negative(box->raw_shape) ||
           (all_zeros && memory->access.kind == ACCESS_WRITE && location_of(&memory->access) == LOCATION_INCAST);
}

static void add_box(struct pypto *pypto, struct memory_row *memory)
{
    struct box *box = &memory->box;
    uint64_t bytes = memory->view.end - memory->view.base;
    check_box_bounds(memory);
    memory->access.source_marks |= box_is_whole(box) ? MARK_WHOLE_TENSOR : 0;
    if (box->rank > 0 && box->raw_shape[0] == DYNAMIC_EXTENT && bytes != DYNAMIC_EXTENT) {
        box->element_units = box->byte_units = 1;
        memory->access.source_marks |= MARK_UNSIZED;
        if (!pypto->has_unsized_elements)
            pypto->has_unsized_elements = true;
    } else if (!size_padded_elements(box, bytes)) {
        add_unknown_access(memory);
        return;
    }
    add_memory_box(memory);
}

static uint32_t tensor_number(const struct csv_row *row, const struct box *box)
{
    struct pypto *pypto = row->context;
    int64_t location = row->values[MEMORY_LOCATION].number;
    /* Local tensors are many, and only the program has anything to say of them. */
    bool is_told_apart = location != LOCATION_LOCAL || pypto->program;
    struct tensor_key key;
    key.root_index = is_told_apart ? row->values[MEMORY_KEY].number : 0;
    key.raw_magic = is_told_apart ? row->values[MEMORY_TENSOR].number : 0;
    key.location = location;
    key.rank = is_told_apart ? box->rank : 0;
    for (size_t d = 0; d < key.rank; d++)
        key.shape[d] = box->raw_shape[d];
    return tensor_for(&pypto->tensors, &((struct pypto_part *)row->part)->tensors, &key)->number;
}

/* An empty row still says where its tensor is, and the program may show that it is not empty after all. */
static void give_empty_row_its_view(struct part *part, const struct view *view)
{
    struct access *last = (struct access *)part->memory.bytes + part->memory.row_count - 1;
    if (!last->has_view)
        place_access(&part->views, last, view, one_run(view->base, 1), true);
}

/* A task's reads are logged before its writes. After a launch of one task, only that shows where the next starts. */
static void fall_back_at_second_run_of_task(const struct csv_row *row)
{
    struct part *part = row->part;
    const struct access *last = part->memory.row_count ? table_last_of_run(&part->memory) : NULL;
    if (last && last->task == row->values[MEMORY_TASK].bits && last->kind != ACCESS_READ &&
        row->values[MEMORY_ACCESS].bits == ACCESS_READ) {
        part->memory.last_order++;
        part->flaw_places.last_order++;
    }
}

static void take_memory_row(struct csv_row *row)
{
    struct memory_row memory;
    if (((const struct pypto *)row->context)->loader.by_launch)
        fall_back_at_second_run_of_task(row);
    bool concrete = row->values[MEMORY_CONCRETE].number;
    if (!start_memory_row(row, &memory) ||
        (concrete && !(require_even_ranks(&memory) && require_exact_addresses(&memory, PADDING))))
        return;
    memory.access.source_marks = row->values[MEMORY_LOCATION].bits;
    memory.view.range_id = tensor_number(row, &memory.box);
    memory.keeps_view = true;
    if (!concrete || hides_region(&memory))
        add_unknown_access(&memory);
    else if (box_is_empty(&memory.box))
        add_empty_access(&memory);
    else
        add_box(row->context, &memory);
    give_empty_row_its_view(row->part, &memory.view);
}

void read_pypto_memory_rows(struct pypto *pypto)
{
    static const struct column columns[MAX_COLUMNS] = {
        COMMON_MEMORY_COLUMNS,
        [MEMORY_SHAPE] = DIMS_COLUMN(false),
        [MEMORY_LOCATION] = {COLUMN_WORD, .words = dv_location_words},
        [MEMORY_KEY] = KEY_COLUMN(true),
        [MEMORY_TENSOR] = {COLUMN_INTEGER, true, -INT64_MAX, INT64_MAX},
    };
    struct csv_job job = large_file_job(&pypto->loader, &dv_memory_file, columns, take_memory_row);
    job.part_size = sizeof(struct pypto_part);
    pypto->memory_file = read_job(&pypto->loader, &job);
}

/* `otherwise` if no row has sized that base. */
static uint64_t element_bytes_of(const struct keyed *sized, uint64_t base, uint64_t otherwise)
{
    size_t place = lower_bound(sized, arrlenu(sized), sizeof *sized, base);
    uint64_t largest = place < arrlenu(sized) && sized[place].key == base ? 0 : otherwise;
    for (; place < arrlenu(sized) && sized[place].key == base; place++)
        largest = GREATER(largest, sized[place].extra);
    return largest;
}

/* The access was loaded as if its elements were bytes. */
static void scale_access(struct trace *trace, struct access *access, uint64_t element_bytes)
{
    struct view view = *access_view(trace, access);
    struct region region = access_region(trace, access);
    struct level levels[MAX_DIMS];
    uint64_t reached;
    if (!element_bytes || __builtin_mul_overflow(region.begin - view.base + region.span, element_bytes, &reached) ||
        reached > UINT64_MAX - view.base) {
        access->unknown = true;
        region = one_run(view.base, GREATER(view.end - view.base, 1));
    } else {
        for (uint32_t i = 0; i < region.level_count; i++)
            levels[i] = (struct level){region.levels[i].stride * element_bytes, region.levels[i].count};
        region = (struct region){view.base + (region.begin - view.base) * element_bytes, region.run * element_bytes,
                                 region.span * element_bytes, region.level_count, levels};
    }
    view.element_bytes = (uint16_t)element_bytes;
    access->begin = region.begin;
    access->extent = add_view(&trace->views, view, region);
}

/* Lists each base of these rows once per element size that they have. */
static void list_element_sizes(const struct trace *trace, const struct access *rows, size_t count, struct keyed **sized)
{
    arrclear(*sized);
    for (const struct access *access = rows; access < rows + count; access++) {
        const struct view *view = access_view(trace, access);
        if (!is_marked(access, MARK_UNSIZED) && !access->unknown && !access->touches_nothing)
            arrput(*sized, ((struct keyed){view->base, 0, view->element_bytes}));
    }
    sort_keyed(*sized, arrlenu(*sized));
    size_t kept = 0;
    FOR_EACH (size, *sized)
        if (!kept || (*sized)[kept - 1].key != size->key || (*sized)[kept - 1].extra < size->extra)
            (*sized)[kept++] = *size;
    arrresize(*sized, kept);
}

/* An address may hold another type in another batch, so the rows of the same batch are asked first. */
void size_dynamic_elements(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    struct keyed *of_batch = NULL, *of_run = NULL;
    if (!pypto->has_unsized_elements)
        return;
    list_element_sizes(trace, table_rows(&trace->memory, 0), trace->memory.row_count, &of_run);
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++) {
        list_element_sizes(trace, table_rows(&trace->memory, batch), table_count(&trace->memory, batch), &of_batch);
        FOR_EACH_ROW (struct access, access, &trace->memory, batch) {
            uint64_t base = access_view(trace, access)->base;
            if (is_marked(access, MARK_UNSIZED) && !access->unknown && !access->touches_nothing)
                scale_access(trace, access, element_bytes_of(of_batch, base, element_bytes_of(of_run, base, 1)));
        }
    }
    arrfree(of_batch);
    arrfree(of_run);
}
