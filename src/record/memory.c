/* Accesses to bytes. A row is a view or a tensor with strides; ranges and 2-D copies are views of one or two
 * dimensions. */
#include "record/allocations.h"
#include "record/doubts.h"
#include "record/ranges.h"
#include "record/widen.h"
#include "record/writer.h"

#include <limits.h>

_Static_assert(DEPV_MAX_TENSOR_DIMS == MAX_TENSOR_DIMS, "the header states the format's limit");

#define PAST_ADDRESS_SPACE "it reaches outside the 64-bit address space"

struct memory_access {
    depv_task task;
    depv_access access;
    bool is_concrete;
    bool is_format_2;
    const depv_doubt *doubt; /* NULL if it is certain */
    uint64_t base;
    uint64_t end;
    uint64_t touched_end; /* the last run of a strided access stops short of its stride */
    size_t rank;
    const uint64_t *offset;
    const uint64_t *shape;
    const uint64_t *raw_shape;
    const int64_t *strides; /* with these, `offset` and `raw_shape` are not read */
};

static const uint64_t origin[2];

/* Some part of nothing is nothing. */
static inline struct memory_access access_by(depv_task task, depv_access access, bool is_empty)
{
    return (struct memory_access){task, access, !dv_is_some(access) || is_empty, dv_is_some(access)};
}

/* PyPTO's rows are decimal at any length. */
static inline void add_address(struct row *row, const struct memory_access *memory, uint64_t address)
{
    if (memory->is_format_2)
        dv_row_unrounded(row, address);
    else
        dv_row_uint(row, address);
}

static void add_own_columns(struct run *run, struct row *row, const struct memory_access *memory)
{
    if (memory->strides)
        dv_row_int_list(row, memory->strides, memory->rank);
    else
        dv_row_empty(row, 1);
    if (memory->doubt)
        dv_row_doubt(run, row, memory->doubt);
    else
        dv_row_empty(row, 1);
    dv_row_id(row, dv_last_allocation);
}

static void write_access(const struct memory_access *memory)
{
    depv_task task = memory->task;
    size_t view_rank = memory->strides ? 0 : memory->rank;
    struct row row;
    dv_row_begin(&row, &dv_memory_file);
    ROW_INTS(&row, task.batch, task.func_idx, task.op_idx, dv_task_id(task), task.func_key);
    dv_row_letter(&row, dv_access_letter(memory->access));
    add_address(&row, memory, memory->base);
    add_address(&row, memory, memory->end);
    dv_row_uint_list(&row, memory->offset, view_rank);
    dv_row_uint_list(&row, memory->shape, memory->rank);
    dv_row_uint_list(&row, memory->raw_shape, view_rank);
    dv_row_word(&row, dv_location_words[LOCATION_LOCAL]);
    dv_row_flag(&row, memory->is_concrete);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    dv_row_uint(&row, dv_range_holding(memory->base, memory->touched_end));
    dv_catch_up(run); /* inherited allocations widen the file */
    if (memory->strides || memory->doubt)
        dv_need_wide_memory_file(run, &row);
    if (run->is_wide)
        add_own_columns(run, &row, memory);
    if (memory->is_format_2)
        dv_run_use_format_2(run);
    dv_append(run, &row);
    dv_unlock();
}

static void write_range(struct memory_access *memory, uint64_t begin, uint64_t end)
{
    /* The format's extents are signed. */
    uint64_t size = end - begin;
    if (size > INT64_MAX) {
        write_range(memory, begin, begin + size / 2);
        write_range(memory, begin + size / 2, end);
        return;
    }
    memory->base = begin;
    memory->end = memory->touched_end = end;
    memory->rank = 1;
    memory->offset = origin;
    memory->shape = memory->raw_shape = &size;
    write_access(memory);
    memory->shape = memory->raw_shape = NULL;
}

void depv_record_range(depv_task task, depv_access access, uint64_t begin, uint64_t end)
{
    struct memory_access memory = access_by(task, access, begin == end);
    if (ACCEPT(dv_access_fault(task, access), dv_range_fault(begin, end)))
        write_range(&memory, begin, end);
}

void depv_record_unknown_range(depv_task task, depv_access access, uint64_t begin, uint64_t end)
{
    struct memory_access memory = access_by(task, access, false);
    memory.is_concrete = false;
    if (ACCEPT(dv_access_fault(task, access), dv_range_fault(begin, end)))
        write_range(&memory, begin, end);
}

void depv_record_uncertain_range(depv_task task, depv_access access, uint64_t begin, uint64_t end,
                                 const depv_doubt *doubt)
{
    struct memory_access memory = access_by(task, access, begin == end);
    memory.doubt = doubt;
    if (ACCEPT(dv_access_fault(task, access), dv_range_fault(begin, end), dv_doubt_fault(doubt)))
        write_range(&memory, begin, end);
}

/* Sets `end` to that of the last run, if there is one. */
static const char *bound_runs(uint64_t begin, uint64_t width, uint64_t stride, uint64_t count, uint64_t *end)
{
    *end = begin;
    bool overflows = count && width &&
                     (__builtin_mul_overflow(count - 1, stride, end) || __builtin_add_overflow(*end, begin, end) ||
                      __builtin_add_overflow(*end, width, end));
    return UNLESS(!overflows, PAST_ADDRESS_SPACE);
}

void depv_record_strided(depv_task task, depv_access access, uint64_t begin, uint64_t width, uint64_t stride,
                         uint64_t count)
{
    struct memory_access memory = access_by(task, access, !count || !width);
    if (!ACCEPT(dv_access_fault(task, access), bound_runs(begin, width, stride, count, &memory.touched_end)))
        return;
    if (count <= 1 || !width || width >= stride) {
        write_range(&memory, begin, memory.touched_end);
        return;
    }
    if (!ACCEPT(UNLESS(stride <= INT64_MAX, "the stride is negative")))
        return;
    /* A view has the gap after its last run too, and a tensor does not. */
    if (__builtin_add_overflow(memory.touched_end, stride - width, &memory.end)) {
        depv_record_tensor(task, access, begin, 1, 2, (uint64_t[]){count, width}, (int64_t[]){(int64_t)stride, 1});
        return;
    }
    memory.base = begin;
    memory.rank = 2;
    memory.offset = origin;
    memory.shape = (const uint64_t[]){count, width};
    memory.raw_shape = (const uint64_t[]){count, stride};
    write_access(&memory);
}

static bool has_no_elements(const uint64_t *shape, uint32_t rank)
{
    bool is_empty = false;
    for (uint32_t d = 0; d < rank; d++)
        is_empty |= shape[d] == 0;
    return is_empty;
}

static const char *view_fault(const depv_view *view)
{
    if (!view)
        return "the view is NULL";
    if (view->rank < 1 || view->rank > MAX_DIMS)
        return "the rank is not from 1 to 8";
    double elements = 1;
    for (uint32_t d = 0; d < view->rank; d++) {
        if ((view->offset[d] | view->shape[d] | view->raw_shape[d]) > INT64_MAX)
            return "an offset or extent is negative";
        elements *= (double)(int64_t)view->raw_shape[d];
    }
    bool fits = elements <= CHAR_BIT * (double)(view->end - view->base) || has_no_elements(view->shape, view->rank);
    return dv_range_fault(view->base, view->end)
               ?: UNLESS(fits, "raw_shape has more elements than its bytes have bits");
}

void depv_record_view(depv_task task, depv_access access, const depv_view *view)
{
    if (!ACCEPT(dv_access_fault(task, access), view_fault(view)))
        return;
    struct memory_access memory = access_by(task, access, has_no_elements(view->shape, view->rank));
    memory.base = view->base;
    memory.end = memory.touched_end = view->end;
    memory.rank = view->rank;
    memory.offset = view->offset;
    memory.shape = view->shape;
    memory.raw_shape = view->raw_shape;
    write_access(&memory);
}

/* Sets `base` and `end` to the bounds of a tensor that has elements. */
static const char *bound_tensor(struct memory_access *memory, uint64_t address, uint64_t element_bytes)
{
    bool overflows = false;
    uint64_t first_run = element_bytes;
    memory->base = memory->end = address;
    for (size_t d = 0; d < memory->rank; d++) {
        if (memory->shape[d] > INT64_MAX)
            return "an extent is negative";
        if (!memory->strides) {
            overflows |= __builtin_mul_overflow(first_run, memory->shape[d], &first_run);
            continue;
        }
        int64_t stride = memory->strides[d];
        uint64_t reach = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
        overflows |= reach > INT64_MAX || __builtin_mul_overflow(reach, memory->shape[d] - 1, &reach) ||
                     __builtin_mul_overflow(reach, element_bytes, &reach) ||
                     (stride < 0 ? __builtin_sub_overflow(memory->base, reach, &memory->base)
                                 : __builtin_add_overflow(memory->end, reach, &memory->end));
    }
    overflows |= __builtin_add_overflow(memory->end, first_run, &memory->end);
    memory->touched_end = memory->end;
    return UNLESS(!overflows, PAST_ADDRESS_SPACE);
}

void depv_record_tensor(depv_task task, depv_access access, uint64_t address, uint64_t element_bytes, uint32_t rank,
                        const uint64_t *shape, const int64_t *strides)
{
    if (!ACCEPT(dv_access_fault(task, access), UNLESS(element_bytes, "an element has 0 bytes"),
                UNLESS(rank <= MAX_TENSOR_DIMS, "the rank is past 64"), UNLESS(shape || !rank, "the shape is NULL")))
        return;
    bool is_empty = has_no_elements(shape, rank);
    struct memory_access memory = access_by(task, access, is_empty);
    memory.is_format_2 = true;
    if (is_empty) {
        write_range(&memory, address, address);
        return;
    }
    memory.rank = rank;
    memory.shape = shape;
    memory.strides = rank ? strides : NULL;
    if (!ACCEPT(bound_tensor(&memory, address, element_bytes)))
        return;
    if (memory.strides)
        write_access(&memory);
    else
        write_range(&memory, memory.base, memory.end);
}
