#include "ops/describe/accesses.h"

#include <string.h>

static void set_view(depv_view *view, const struct window *window)
{
    view->base = window->base;
    view->end = window->base + window->bytes;
    view->rank = (uint32_t)window->rank;
    memcpy(view->offset, window->offset, sizeof window->offset);
    memcpy(view->shape, window->shape, sizeof window->shape);
    memcpy(view->raw_shape, window->whole, sizeof window->whole);
}

/* Two tasks that write parts of one byte race for all of it, so a stretch of bits grows to whole bytes. */
static void cover_with_bytes(depv_view *view, size_t dimension, uint64_t first_bit, uint64_t bits, uint64_t of_bytes)
{
    view->offset[dimension] = first_bit / 8;
    view->shape[dimension] = bytes_for_bits(first_bit + bits) - first_bit / 8;
    view->raw_shape[dimension] = of_bytes;
}

static void record_packed(depv_task task, depv_access access, const struct window *window)
{
    depv_view view;
    set_view(&view, window);
    size_t last = window->rank - 1;
    uint64_t row_bits = window->whole[last] * window->bits;
    if (row_bits % 8 == 0) {
        cover_with_bytes(&view, last, window->offset[last] * window->bits, window->shape[last] * window->bits,
                         row_bits / 8);
        depv_record_view(task, access, &view);
        return;
    }
    view.rank = 1;
    struct runs runs = dv_window_runs(window);
    for (uint64_t run = 0; run < runs.count; run++) {
        cover_with_bytes(&view, 0, dv_window_run_start(window, runs, run), runs.bits, window->bytes);
        depv_record_view(task, access, &view);
    }
}

void dv_record_accesses(depv_task task, const struct argument *argument)
{
    const struct window *window = &argument->window;
    depv_access access = argument->position.io == IO_INPUT ? DEPV_READ
                         : argument->tensor->atomic        ? DEPV_ATOMIC
                                                           : DEPV_WRITE;
    if (window->kind == WINDOW_NONE || (window->kind == WINDOW_BOX && dv_window_elements(window) == 0))
        return;
    if (window->kind == WINDOW_UNKNOWN) {
        depv_record_unknown_range(task, access, window->base, window->base + window->bytes);
    } else if (window->rank == 0) {
        depv_record_range(task, access, window->base, window->base + window->bytes);
    } else if (window->bits % 8 != 0 && window->kind == WINDOW_BOX) {
        record_packed(task, access, window);
    } else {
        depv_view view;
        set_view(&view, window);
        depv_record_view(task, access, &view);
    }
}
