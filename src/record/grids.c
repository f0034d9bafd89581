/* Cell grids, and the cells that a region of one touches. */
#include "record/task.h"
#include "record/writer.h"

#include <sys/param.h>

_Static_assert(DEPV_MAX_DIMS == MAX_DIMS, "the header states the format's limit");

/* A larger region is written as several rows, which bounds the memory that it takes. */
enum { LOCAL_CELLS = 256, CELLS_AT_ONCE = 1 << 20 };

struct tiling {
    uint32_t rank;
    uint64_t tiles[MAX_DIMS];
    uint64_t cell_count;
};

/* The tiles [first, end) of each dimension. */
struct tile_box {
    uint64_t first[MAX_DIMS];
    uint64_t end[MAX_DIMS];
    uint64_t cell_count;
    bool sticks_out;
};

static bool measure_grid(const depv_grid *grid, struct tiling *tiling)
{
    if (!grid || grid->rank < 1 || grid->rank > MAX_DIMS)
        return false;
    tiling->rank = grid->rank;
    tiling->cell_count = 1;
    for (uint32_t d = 0; d < tiling->rank; d++) {
        uint64_t extent = grid->tensor_shape[d], cell = grid->cell_shape[d];
        if (!cell || (extent | cell) > INT64_MAX)
            return false;
        tiling->tiles[d] = extent / cell + (extent % cell != 0);
        if (tiling->tiles[d] > UINT32_MAX || (tiling->cell_count *= tiling->tiles[d]) > UINT32_MAX)
            return false;
    }
    return true;
}

static void declare_grid(int32_t slot, const depv_grid *grid, const struct tiling *tiling)
{
    struct run *run = dv_lock();
    if (!run)
        return;
    struct row row;
    dv_row_begin(&row, &dv_grid_file);
    dv_row_int(&row, slot);
    dv_row_word(&row, dv_policy_words[POLICY_PARTIAL]);
    dv_row_uint(&row, 0); /* rootHash and funcKey: the grid belongs to no one function */
    dv_row_int(&row, -1);
    dv_row_uint_list(&row, grid->cell_shape, grid->rank);
    dv_row_uint(&row, tiling->cell_count);
    dv_row_uint(&row, 1);
    dv_keep_name(run, &row, (uint64_t)slot);

    dv_row_begin(&row, &dv_shape_file);
    dv_row_int(&row, slot);
    dv_row_uint_list(&row, grid->tensor_shape, grid->rank);
    dv_keep_name(run, &row, (uint64_t)slot);
    dv_unlock();
}

void depv_set_slot_grid(int32_t slot, const depv_grid *grid)
{
    struct tiling tiling;
    if (dv_accept(slot >= 0 && measure_grid(grid, &tiling), __func__))
        declare_grid(slot, grid, &tiling);
}

/* Only the tiles that the grid has: a row-major number for any other would be that of an unrelated cell. */
static void find_tiles(const depv_grid *grid, const struct tiling *tiling, const uint64_t *offset,
                       const uint64_t *shape, struct tile_box *box)
{
    bool is_empty = false;
    for (uint32_t d = 0; d < tiling->rank; d++) {
        uint64_t last_element;
        bool overflows = __builtin_add_overflow(offset[d], shape[d] - 1, &last_element);
        uint64_t last = last_element / grid->cell_shape[d];
        bool sticks_out = overflows || last >= tiling->tiles[d];
        box->end[d] = sticks_out ? tiling->tiles[d] : last + 1;
        box->first[d] = MIN(offset[d] / grid->cell_shape[d], box->end[d]);
        box->cell_count *= box->end[d] - box->first[d];
        box->sticks_out |= sticks_out;
        is_empty |= shape[d] == 0;
    }
    if (is_empty) {
        box->cell_count = 0;
        box->sticks_out = false;
    }
}

struct cell_buffer {
    depv_task task;
    depv_access access;
    int32_t slot;
    uint32_t *cells;
    size_t count;
    size_t capacity;
};

static void flush(struct cell_buffer *buffer)
{
    depv_record_cells(buffer->task, buffer->access, buffer->slot, buffer->cells, buffer->count);
    buffer->count = 0;
}

static void add_cell(struct cell_buffer *buffer, uint64_t cell)
{
    if (buffer->count == buffer->capacity)
        flush(buffer);
    buffer->cells[buffer->count++] = (uint32_t)cell;
}

static void add_box(struct cell_buffer *buffer, const struct tiling *tiling, const struct tile_box *box, uint32_t d,
                    uint64_t outer_index)
{
    for (uint64_t tile = box->first[d]; tile < box->end[d]; tile++) {
        uint64_t index = outer_index * tiling->tiles[d] + tile;
        if (d + 1 == tiling->rank)
            add_cell(buffer, index);
        else
            add_box(buffer, tiling, box, d + 1, index);
    }
}

void depv_record_region(depv_task task, depv_access access, int32_t slot, const depv_grid *grid, const uint64_t *offset,
                        const uint64_t *shape)
{
    struct tiling tiling;
    bool is_valid = dv_is_valid_access(task, access) && slot >= 0 && offset && shape && measure_grid(grid, &tiling);
    if (!dv_accept(is_valid, __func__))
        return;
    struct tile_box box = {.cell_count = 1};
    find_tiles(grid, &tiling, offset, shape, &box);
    /* The checker takes a cellCount of 0 for an unknown one, and would let the access pass. */
    if (!dv_accept(tiling.cell_count || !box.sticks_out, __func__))
        return;

    int host_errno = HOST_ERRNO;
    uint32_t local[LOCAL_CELLS];
    size_t wanted = MIN(box.cell_count + box.sticks_out, CELLS_AT_ONCE);
    uint32_t *heap = wanted > LOCAL_CELLS ? malloc(wanted * sizeof *heap) : NULL;
    struct cell_buffer buffer = {task, access, slot, heap ? heap : local, 0, heap ? wanted : LOCAL_CELLS};
    if (box.cell_count)
        add_box(&buffer, &tiling, &box, 0, 0);
    if (box.sticks_out) {
        /* The checker needs the grid to see that this cell is past it. */
        declare_grid(slot, grid, &tiling);
        add_cell(&buffer, tiling.cell_count);
    }
    flush(&buffer);
    free(heap);
    HOST_ERRNO = host_errno;
}
