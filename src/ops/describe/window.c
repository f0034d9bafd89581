#include "ops/describe/window.h"

#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"

#include <string.h>

/* GE rounds a tensor up to 32 bytes, and adds 32. */
enum { MAX_PADDING = 63 };

static bool has_negative(const depv_dims *dims)
{
    for (size_t i = 0; i < dims->rank; i++)
        if (dims->dims[i] < 0)
            return true;
    return false;
}

static bool same_dims(const depv_dims *a, const depv_dims *b)
{
    return a->rank == b->rank && memcmp(a->dims, b->dims, a->rank * sizeof a->dims[0]) == 0;
}

static bool is_sliced(const depv_tensor *tensor)
{
    for (size_t i = 0; i < tensor->slice_offset.rank; i++)
        if (tensor->slice_offset.dims[i] != 0)
            return true;
    return tensor->valid_shape.rank != 0 && !same_dims(&tensor->valid_shape, &tensor->shape);
}

static bool fits_shape(const depv_dims *dims, const depv_tensor *tensor)
{
    return dims->rank == 0 || (dims->rank == tensor->shape.rank && !has_negative(dims));
}

/* A blocked format may come with the framework's shape, which does not say where an element is stored. */
static bool has_storage_shape(const depv_tensor *tensor, uint64_t shape_bytes)
{
    unsigned blocked_rank = dv_format_blocked_rank(tensor->format);
    if (blocked_rank == 0)
        return true;
    if (tensor->shape.rank < blocked_rank)
        return false;
    if (tensor->origin_shape.rank != 0)
        return !same_dims(&tensor->shape, &tensor->origin_shape);
    return tensor->size <= shape_bytes + MAX_PADDING;
}

static const char *flat_window(const depv_tensor *tensor, enum tensor_io io, struct window *window)
{
    bool may_be_empty = io == IO_WORKSPACE || (tensor->type == DEPV_DT_UNDEFINED && tensor->address == 0);
    if (tensor->size == 0 && (tensor->shape.rank != 0 || !may_be_empty))
        return "its size is needed, since its shape and type do not give one";
    if (tensor->size > UINT64_MAX / 8)
        return "it is too large";
    bool has_whole_elements = window->bits >= 8 && tensor->size % (window->bits / 8) == 0;
    if (io == IO_WORKSPACE || !has_whole_elements) {
        window->type = DEPV_DT_UNDEFINED;
        window->bits = 8;
    }
    window->kind = is_sliced(tensor) ? WINDOW_UNKNOWN : WINDOW_BOX;
    window->bytes = tensor->size;
    window->rank = 1;
    window->whole[0] = window->shape[0] = tensor->size / (window->bits / 8);
    return NULL;
}

static void narrow_to_slice(const depv_tensor *tensor, struct window *window)
{
    if (!fits_shape(&tensor->slice_offset, tensor) || !fits_shape(&tensor->valid_shape, tensor)) {
        window->kind = WINDOW_UNKNOWN;
        return;
    }
    for (size_t i = 0; i < window->rank; i++) {
        uint64_t offset = tensor->slice_offset.rank ? (uint64_t)tensor->slice_offset.dims[i] : 0;
        uint64_t to_end = offset <= window->whole[i] ? window->whole[i] - offset : 1;
        window->offset[i] = offset;
        window->shape[i] = tensor->valid_shape.rank ? (uint64_t)tensor->valid_shape.dims[i] : to_end;
        if (offset + window->shape[i] > window->whole[i])
            window->kind = WINDOW_OUT_OF_BOUNDS;
    }
    for (size_t i = 0; i < window->rank; i++)
        if (window->shape[i] == 0)
            window->kind = WINDOW_BOX;
}

static const char *lay_out(const depv_tensor *tensor, enum tensor_io io, struct window *window)
{
    if (window->bits == 0 || has_negative(&tensor->shape) || (io == IO_WORKSPACE && tensor->shape.rank == 0))
        return flat_window(tensor, io, window);

    uint64_t bits = window->bits;
    for (size_t i = 0; i < tensor->shape.rank; i++)
        if (__builtin_mul_overflow(bits, (uint64_t)tensor->shape.dims[i], &bits))
            return "it is too large";
    window->bytes = bytes_for_bits(bits);
    if (tensor->size != 0 && tensor->size < window->bytes)
        return "its shape and type need more bytes than its size";
    /* A buffer that is described by its size alone would pass for a scalar. */
    bool is_shapeless = tensor->shape.rank == 0 && tensor->size > window->bytes;
    if (is_shapeless || (bits != 0 && !has_storage_shape(tensor, window->bytes)))
        return flat_window(tensor, io, window);

    window->kind = WINDOW_BOX;
    window->rank = tensor->shape.rank;
    memcpy(window->whole, tensor->shape.dims, sizeof window->whole);
    memcpy(window->shape, tensor->shape.dims, sizeof window->shape);
    if (is_sliced(tensor))
        narrow_to_slice(tensor, window);
    return NULL;
}

const char *dv_window_of(const depv_tensor *tensor, enum tensor_io io, struct window *window)
{
    /* Member by member, since clearing the arrays would take longer than all the rest. */
    window->kind = WINDOW_NONE;
    window->base = tensor->address;
    window->bytes = window->rank = 0;
    window->type = tensor->type;
    window->bits = dv_type_bits(tensor->type);
    memset(window->offset, 0, sizeof window->offset);
    bool on_chip = tensor->memory == DEPV_MEMORY_L1 || tensor->memory == DEPV_MEMORY_UB;
    bool not_given = tensor->parameter == DEPV_PARAMETER_ABSENT ||
                     (tensor->parameter == DEPV_PARAMETER_OPTIONAL && tensor->address == 0);
    if (on_chip || not_given)
        return NULL;

    const char *problem = lay_out(tensor, io, window);
    if (!problem && window->bytes != 0 && window->base == 0)
        problem = "it has no address";
    if (!problem && window->bytes > UINT64_MAX - window->base)
        problem = "it ends past the last address";
    if (problem)
        window->kind = WINDOW_NONE;
    return problem;
}

uint64_t dv_window_elements(const struct window *window)
{
    uint64_t elements = 1;
    for (size_t i = 0; i < window->rank; i++)
        elements *= window->shape[i];
    return elements;
}

bool dv_window_contains(const struct window *window, uint64_t address)
{
    if (window->kind == WINDOW_NONE || address - window->base >= window->bytes)
        return false;
    uint64_t element = (address - window->base) * 8 / window->bits;
    for (size_t i = window->rank; window->kind != WINDOW_UNKNOWN && i-- > 0; element /= window->whole[i])
        if (element % window->whole[i] - window->offset[i] >= window->shape[i])
            return false;
    return true;
}

struct runs dv_window_runs(const struct window *window)
{
    struct runs runs = {.count = 1, .bits = window->bits, .outer_rank = window->rank};
    while (runs.outer_rank > 0) {
        size_t inner = --runs.outer_rank;
        runs.bits *= window->shape[inner];
        if (window->shape[inner] != window->whole[inner])
            break;
    }
    for (size_t i = 0; i < runs.outer_rank; i++)
        runs.count *= window->shape[i];
    return runs;
}

uint64_t dv_window_run_start(const struct window *window, struct runs runs, uint64_t run)
{
    uint64_t start = 0, stride = window->bits;
    for (size_t i = window->rank; i-- > 0;) {
        start += window->offset[i] * stride;
        if (i < runs.outer_rank) {
            start += run % window->shape[i] * stride;
            run /= window->shape[i];
        }
        stride *= window->whole[i];
    }
    return start;
}
