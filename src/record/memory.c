/* Accesses to bytes. The trace knows one form, the view; the others are views of one or two dimensions. */
#include "record/ranges.h"
#include "record/task.h"
#include "record/writer.h"

#include <limits.h>

struct memory_access {
    uint64_t base;
    uint64_t end;
    uint64_t touched_end; /* the last run of a strided access stops short of its stride */
    size_t rank;
    const uint64_t *offset;
    const uint64_t *shape;
    const uint64_t *raw_shape;
    bool is_concrete;
};

static const uint64_t origin[2];

static void write_access(depv_task task, depv_access access, const struct memory_access *memory)
{
    struct row row;
    dv_row_begin(&row, &dv_memory_file);
    ROW_INTS(&row, task.batch, task.func_idx, task.op_idx, dv_task_id(task), task.func_key);
    dv_row_letter(&row, dv_access_words[access][0]);
    dv_row_uint(&row, memory->base);
    dv_row_uint(&row, memory->end);
    dv_row_uint_list(&row, memory->offset, memory->rank);
    dv_row_uint_list(&row, memory->shape, memory->rank);
    dv_row_uint_list(&row, memory->raw_shape, memory->rank);
    dv_row_word(&row, dv_location_words[LOCATION_LOCAL]);
    dv_row_flag(&row, memory->is_concrete);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    dv_row_uint(&row, dv_range_holding(memory->base, memory->touched_end));
    dv_append(run, &row);
    dv_unlock();
}

static void write_range(depv_task task, depv_access access, uint64_t begin, uint64_t end, bool is_concrete)
{
    /* The format's extents are signed. */
    uint64_t size = end - begin;
    if (size > INT64_MAX) {
        write_range(task, access, begin, begin + size / 2, is_concrete);
        write_range(task, access, begin + size / 2, end, is_concrete);
        return;
    }
    write_access(task, access, &(struct memory_access){begin, end, end, 1, origin, &size, &size, is_concrete});
}

void depv_record_range(depv_task task, depv_access access, uint64_t begin, uint64_t end)
{
    if (dv_accept(dv_is_valid_access(task, access) && begin <= end, __func__))
        write_range(task, access, begin, end, true);
}

void depv_record_unknown_range(depv_task task, depv_access access, uint64_t begin, uint64_t end)
{
    if (dv_accept(dv_is_valid_access(task, access) && begin <= end, __func__))
        write_range(task, access, begin, end, false);
}

static bool fits_address_space(uint64_t begin, uint64_t count, uint64_t stride, uint64_t width)
{
    uint64_t end;
    return !__builtin_mul_overflow(count, stride, &end) && !__builtin_add_overflow(end, begin, &end) &&
           !__builtin_add_overflow(end, width, &end);
}

void depv_record_strided(depv_task task, depv_access access, uint64_t begin, uint64_t width, uint64_t stride,
                         uint64_t count)
{
    if (!dv_accept(dv_is_valid_access(task, access) && fits_address_space(begin, count, stride, width), __func__))
        return;
    uint64_t touched_end = count && width ? begin + (count - 1) * stride + width : begin;
    if (count <= 1 || !width || width >= stride) {
        write_range(task, access, begin, touched_end, true);
        return;
    }
    const uint64_t shape[] = {count, width}, raw_shape[] = {count, stride};
    write_access(
        task, access,
        &(struct memory_access){begin, begin + count * stride, touched_end, 2, origin, shape, raw_shape, true});
}

static bool is_valid_view(const depv_view *view)
{
    if (!view || view->base > view->end || view->rank < 1 || view->rank > MAX_DIMS)
        return false;
    double elements = 1;
    bool is_empty = false;
    for (uint32_t d = 0; d < view->rank; d++) {
        if ((view->offset[d] | view->shape[d] | view->raw_shape[d]) > INT64_MAX)
            return false;
        elements *= (double)(int64_t)view->raw_shape[d];
        is_empty |= view->shape[d] == 0;
    }
    return is_empty || elements <= CHAR_BIT * (double)(view->end - view->base);
}

void depv_record_view(depv_task task, depv_access access, const depv_view *view)
{
    if (dv_accept(dv_is_valid_access(task, access) && is_valid_view(view), __func__))
        write_access(task, access,
                     &(struct memory_access){view->base, view->end, view->end, view->rank, view->offset, view->shape,
                                             view->raw_shape, true});
}
