/* Cell grids, and the cells that a region of one touches. */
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
    uint64_t next[MAX_DIMS]; /* while they are counted off */
    uint64_t cell_count;
    bool sticks_out;
};

/* The grid that was last written for each slot of one run. */
static struct slot_grid {
    struct hash_key key;
    depv_grid grid;
    UT_hash_handle hh;
} * slot_grids;
static uint64_t run_of_slot_grids;

static const char *measure_grid(const depv_grid *grid, struct tiling *tiling)
{
    if (!grid)
        return "the grid is NULL";
    if (grid->rank < 1 || grid->rank > MAX_DIMS)
        return "the grid's rank is not from 1 to 8";
    tiling->rank = grid->rank;
    tiling->cell_count = 1;
    for (uint32_t d = 0; d < tiling->rank; d++) {
        uint64_t extent = grid->tensor_shape[d], cell = grid->cell_shape[d];
        if (!cell || (extent | cell) > INT64_MAX)
            return "the grid has a cell extent of 0, or a negative extent";
        tiling->tiles[d] = extent / cell + (extent % cell != 0);
        if (tiling->tiles[d] > UINT32_MAX || (tiling->cell_count *= tiling->tiles[d]) > UINT32_MAX)
            return "the grid has more than 4,294,967,295 cells";
    }
    return NULL;
}

static bool is_same_grid(const depv_grid *a, const depv_grid *b)
{
    bool is_same = a->rank == b->rank;
    for (uint32_t d = 0; is_same && d < a->rank; d++)
        is_same = a->tensor_shape[d] == b->tensor_shape[d] && a->cell_shape[d] == b->cell_shape[d];
    return is_same;
}

static void forget_slot_grids(void)
{
    struct slot_grid *known = slot_grids;
    HASH_CLEAR(hh, slot_grids);
    for (struct slot_grid *next; known; known = next) {
        next = known->hh.next;
        free(known);
    }
}

/* Whether the run lacks this grid for the slot. It is noted, memory permitting; if not, rows only repeat. */
static bool note_grid(const struct run *run, struct hash_key key, const depv_grid *grid)
{
    if (run_of_slot_grids != run->number)
        forget_slot_grids();
    run_of_slot_grids = run->number;
    struct slot_grid *known;
    FIND_BY_KEY(slot_grids, key, known);
    if (known && is_same_grid(&known->grid, grid))
        return false;
    if (known) {
        known->grid = *grid;
    } else if ((known = malloc(sizeof *known))) {
        *known = (struct slot_grid){key, *grid};
        ADD_BY_KEY(slot_grids, known);
        if (!WAS_ADDED(known))
            free(known);
    }
    return true;
}

static void write_grid(struct run *run, const struct name *name)
{
    const depv_grid *grid = name->facts;
    struct tiling tiling;
    if (!note_grid(run, name->key, grid) || measure_grid(grid, &tiling))
        return;
    /* To format 1, a cellCount of 0 is an unknown one. */
    if (!tiling.cell_count)
        dv_run_use_format_2(run);
    struct row row;
    dv_row_begin(&row, &dv_grid_file);
    dv_row_uint(&row, name->key.id);
    dv_row_word(&row, dv_policy_words[POLICY_PARTIAL]);
    dv_row_uint(&row, 0); /* rootHash and funcKey: the grid belongs to no one function */
    dv_row_int(&row, -1);
    dv_row_uint_list(&row, grid->cell_shape, grid->rank);
    dv_row_uint(&row, tiling.cell_count);
    dv_row_uint(&row, 1);
    dv_run_append(run, &row);

    dv_row_begin(&row, &dv_shape_file);
    dv_row_uint(&row, name->key.id);
    dv_row_uint_list(&row, grid->tensor_shape, grid->rank);
    dv_run_append(run, &row);
}

/* `state` is dv_keep_name() for a grid that carries over to later traces, and else write_grid(). */
static void state_grid(void (*state)(struct run *, const struct name *), int32_t slot, const depv_grid *grid)
{
    struct run *run = dv_lock();
    if (run) {
        state(run, &(struct name){{KEY_GRID, (uint64_t)slot}, write_grid, NULL, grid, sizeof *grid});
        dv_unlock();
    }
}

void depv_set_slot_grid(int32_t slot, const depv_grid *grid)
{
    struct tiling tiling;
    if (!ACCEPT(dv_slot_fault(slot), measure_grid(grid, &tiling)))
        return;
    /* Kept names are compared byte for byte, and the caller need not have set what lies past the rank. */
    depv_grid copy;
    memset(&copy, 0, sizeof copy);
    copy.rank = grid->rank;
    memcpy(copy.tensor_shape, grid->tensor_shape, grid->rank * sizeof *copy.tensor_shape);
    memcpy(copy.cell_shape, grid->cell_shape, grid->rank * sizeof *copy.cell_shape);
    state_grid(dv_keep_name, slot, &copy);
}

/* Only the tiles that the grid has: a row-major number for any other would be that of an unrelated cell. */
static void find_tiles(const depv_grid *grid, const struct tiling *tiling, const uint64_t *offset,
                       const uint64_t *shape, struct tile_box *box)
{
    bool is_empty = false;
    box->cell_count = 1;
    box->sticks_out = false;
    for (uint32_t d = 0; d < tiling->rank; d++) {
        uint64_t last_element;
        bool overflows = __builtin_add_overflow(offset[d], shape[d] - 1, &last_element);
        uint64_t last = last_element / grid->cell_shape[d];
        bool sticks_out = overflows || last >= tiling->tiles[d];
        box->end[d] = sticks_out ? tiling->tiles[d] : last + 1;
        box->first[d] = MIN(offset[d] / grid->cell_shape[d], box->end[d]);
        box->next[d] = box->first[d];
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

/* Counts off the tiles like an odometer. */
static void add_box(struct cell_buffer *buffer, const struct tiling *tiling, struct tile_box *box)
{
    for (uint64_t left = box->cell_count; left; left--) {
        uint64_t cell = 0;
        for (uint32_t d = 0; d < tiling->rank; d++)
            cell = cell * tiling->tiles[d] + box->next[d];
        add_cell(buffer, cell);
        for (uint32_t d = tiling->rank; d-- && ++box->next[d] == box->end[d];)
            box->next[d] = box->first[d];
    }
}

void depv_record_region(depv_task task, depv_access access, int32_t slot, const depv_grid *grid, const uint64_t *offset,
                        const uint64_t *shape)
{
    struct tiling tiling;
    if (!ACCEPT(dv_access_fault(task, access), dv_slot_fault(slot),
                UNLESS(offset && shape, "the offset or the shape is NULL"), measure_grid(grid, &tiling)))
        return;
    /* With it, the checker sees a cell that lies past the grid, and cells that were numbered on two grids. */
    state_grid(write_grid, slot, grid);
    struct tile_box box;
    find_tiles(grid, &tiling, offset, shape, &box);

    int host_errno = HOST_ERRNO;
    uint32_t local[LOCAL_CELLS];
    size_t wanted = MIN(box.cell_count + box.sticks_out, CELLS_AT_ONCE);
    uint32_t *heap = wanted > LOCAL_CELLS ? malloc(wanted * sizeof *heap) : NULL;
    struct cell_buffer buffer = {task, access, slot, heap ? heap : local, 0, heap ? wanted : LOCAL_CELLS};
    /* "Some of these cells" does not hold for each of several rows, but does for the whole slot. */
    bool is_whole_slot = dv_is_some(access) && box.cell_count + box.sticks_out > buffer.capacity;
    if (is_whole_slot)
        depv_record_unknown_cells(task, access, slot);
    else
        add_box(&buffer, &tiling, &box);
    if (box.sticks_out)
        add_cell(&buffer, tiling.cell_count);
    if (buffer.count || !is_whole_slot)
        flush(&buffer);
    free(heap);
    HOST_ERRNO = host_errno;
}
