/* Memory rows name no slot, and the slot decides whether a tensor starts unwritten and whose storage it is. Three files
 * can tell it, and each is asked only about what those before it left open. */
#include "load/pypto/pypto.h"

/* A tensor may go to several slots. The caller's own storage wins, and then storage that is assembled. */
static void offer_slot(struct tensor *tensor, struct slot *slot)
{
    const struct slot *old = tensor->slot;
    if (slot &&
        (!old || (old->role == ROLE_INTERNAL && (slot->role != ROLE_INTERNAL || slot->has_grid > old->has_grid))))
        tensor->slot = slot;
}

static enum side side_of(const struct tensor *tensor)
{
    return tensor->key.location == LOCATION_OUTCAST ? SIDE_OUT : SIDE_IN;
}

static void ask_program(struct tensor *tensor, const struct root *root, const struct keyed *front_end_slots,
                        const struct trace *trace)
{
    uint64_t magic = (uint64_t)tensor->key.raw_magic;
    size_t cast_count = arrlenu(root->cast_slots), slot_count = arrlenu(front_end_slots);
    for (size_t i = lower_bound(root->cast_slots, cast_count, sizeof *root->cast_slots, magic);
         i < cast_count && root->cast_slots[i].raw_magic == magic; i++) {
        uint64_t wanted = (uint64_t)root->cast_slots[i].slot;
        size_t place = lower_bound(front_end_slots, slot_count, sizeof *front_end_slots, wanted);
        if (root->cast_slots[i].side == side_of(tensor) && place < slot_count && front_end_slots[place].key == wanted)
            offer_slot(tensor, trace_slot(trace, (int32_t)front_end_slots[place].index));
    }
}

static void take_slots_from_program(const struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    struct keyed *front_end_slots = trace->front_end_slots;
    sort_keyed(front_end_slots, arrlenu(front_end_slots));

    bool *was_asked = NEW_ZEROED(bool, arrlenu(pypto->tensors.all));
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct access, access, &trace->memory, batch) {
            struct tensor *tensor = tensor_of_row(trace, access);
            if (location_of(access) == LOCATION_LOCAL || was_asked[tensor->number])
                continue;
            was_asked[tensor->number] = true;
            const struct pypto_task *task = table_find(&pypto->tasks, batch, access->task);
            const struct root *root = task ? find_root(pypto->program, task->root_hash) : NULL;
            if (root)
                ask_program(tensor, root, front_end_slots, trace);
        }
}

static uint64_t by_magic(const void *tensor, const void *context)
{
    (void)context;
    return (uint64_t)(*(struct tensor *const *)tensor)->key.raw_magic;
}

static uint64_t by_root_and_side(const void *tensor, const void *context)
{
    (void)context;
    const struct tensor *own = *(struct tensor *const *)tensor;
    return (uint64_t)own->key.root_index << 1 | side_of(own);
}

/* A root numbers its incasts and its outcasts in the order in which static_topo.csv lists their slots. That settles it
 * if the rows name as many tensors as the list has slots. */
static void take_slots_in_order(const struct pypto *pypto)
{
    struct tensor **casts = NULL;
    FOR_EACH (tensor, pypto->tensors.all)
        if ((*tensor)->key.location != LOCATION_LOCAL)
            arrput(casts, *tensor);
    size_t count = arrlenu(casts);
    sort_records(casts, count, sizeof *casts, by_magic, NULL);
    sort_records(casts, count, sizeof *casts, by_root_and_side, NULL);
    for (size_t first = 0, end; first < count; first = end) {
        size_t magics = 1;
        for (end = first + 1;
             end < count && by_root_and_side(&casts[end], NULL) == by_root_and_side(&casts[first], NULL); end++)
            magics += casts[end]->key.raw_magic != casts[end - 1]->key.raw_magic;
        const int64_t *slots = static_slots(pypto, (int32_t)casts[first]->key.root_index, side_of(casts[first]));
        for (size_t i = first, place = 0; magics == arrlenu(slots) && i < end; i++) {
            place += i > first && casts[i]->key.raw_magic != casts[i - 1]->key.raw_magic;
            if (!casts[i]->slot)
                casts[i]->slot = declare_slot(pypto->loader.trace, (int32_t)slots[place]);
        }
    }
    arrfree(casts);
}

/* A task that stores one outcast, and whose cell rows write one slot, stores to that slot. */
static void take_slot_from_cells(const struct pypto *pypto, size_t batch, struct row_span rows)
{
    const struct trace *trace = pypto->loader.trace;
    struct tensor *stored = NULL;
    for (const struct access *access = rows.first; access < rows.end; access++) {
        if (access->kind == ACCESS_READ || location_of(access) == LOCATION_LOCAL)
            continue;
        if (location_of(access) != LOCATION_OUTCAST || (stored && stored != tensor_of_row(trace, access)))
            return;
        stored = tensor_of_row(trace, access);
    }
    if (!stored || stored->slot)
        return;
    int32_t slot = NO_SLOT;
    struct cell_rows cells = cell_rows_of(pypto, batch, rows.first->task);
    for (const struct keyed *row = cells.first; row < cells.end; row++) {
        const struct access *cell = &cells.accesses[row->index];
        if (cell->kind != ACCESS_READ && slot != NO_SLOT && slot != access_slot(cell))
            return;
        slot = cell->kind != ACCESS_READ ? access_slot(cell) : slot;
    }
    stored->slot = trace_slot(trace, slot);
}

static void take_slots_from_cells(struct pypto *pypto)
{
    const struct trace *trace = pypto->loader.trace;
    bool is_needed = false;
    FOR_EACH (tensor, pypto->tensors.all)
        is_needed |= (*tensor)->key.location == LOCATION_OUTCAST && !(*tensor)->slot;
    if (is_needed)
        index_cell_rows(pypto);
    for (size_t batch = 0; is_needed && batch < arrlenu(trace->batches); batch++)
        for (struct row_span rows = no_rows_yet(trace, batch); next_rows(&rows, 0);)
            take_slot_from_cells(pypto, batch, rows);
}

/* PyPTO leaves most names out of slot_mapping.csv. */
static void name_slots(const struct trace *trace)
{
    FOR_ALL_ROWS (const struct access, access, &trace->memory) {
        const struct call_operand *operand = operand_of_row(trace, access);
        struct slot *slot = tensor_of_row(trace, access)->slot;
        if (operand && operand->symbol && slot)
            add_slot_name(slot, operand->symbol);
    }
}

void find_tensors_slots(struct pypto *pypto)
{
    if (pypto->program)
        take_slots_from_program(pypto);
    take_slots_in_order(pypto);
    take_slots_from_cells(pypto);
    if (pypto->program)
        name_slots(pypto->loader.trace);
}
