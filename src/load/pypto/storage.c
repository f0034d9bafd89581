/* PyPTO uses the same addresses for one tensor after another. This follows each of these lifetimes. One that starts
 * unwritten becomes an allocation, and one that an iteration has to itself goes in that iteration's space. */
#include "load/pypto/pypto.h"

/* The lifetime that an address is in now. */
struct storage {
    uint64_t base;
    uint32_t launch, stretch, space, allocation;
    bool has_begun, is_callers;
    struct slot *slot;
    size_t last_incast, last_stored_by_wrap; /* instances */
    struct party last_write, write_of_earlier_batch;
    UT_hash_handle hh;
};

/* The storage that a tensor's rows had last. */
struct binding {
    size_t instance;
    struct storage *storage;
};

struct follower {
    struct pypto *pypto;
    struct trace *trace;
    struct storage *storages;
    struct binding *bindings; /* by tensor */
    struct key_index slot_ids;
    struct storage **slot_storages; /* by rank in `slot_ids` */
    const struct batch *batch;
    uint32_t stretch, lane_space; /* the space is 0 where batches run in turn */
    size_t instance;
};

static bool has_slot(const struct key_index *slots, const struct slot *slot)
{
    return key_index_rank(slots, (uint64_t)slot->id) != NO_RANK;
}

/* Its storage lasts while one root after another stores to it. Any other slot gets new storage from each root. One
 * whose shape is known only at run time has no row in slot_cell_table.csv. */
static bool is_assembled(const struct follower *follower, const struct slot *slot)
{
    const struct control_flow *flow = follower->pypto->iterations.flow;
    return slot->has_grid || (flow ? has_slot(&flow->assembled_slots, slot) : !slot->has_policy);
}

static bool starts_unwritten(const struct follower *follower, const struct slot *slot)
{
    return slot->role == ROLE_INTERNAL && is_assembled(follower, slot) && (slot->has_grid || !slot->has_policy);
}

static bool is_private(const struct follower *follower, const struct slot *slot)
{
    const struct control_flow *flow = follower->pypto->iterations.flow;
    if (!slot)
        return false;
    bool is_iterations_own = flow && has_slot(&flow->iteration_slots, slot);
    /* A run that has lost a role is incomplete, and should not fail for that. */
    bool may_be_internal =
        slot->role == NO_ROLE && follower->pypto->workspace_file.exists && (slot->has_policy || is_iterations_own);
    return (slot->role == ROLE_INTERNAL || may_be_internal) && (!is_assembled(follower, slot) || is_iterations_own);
}

static void begin_lifetime(struct follower *follower, struct storage *storage, struct slot *slot, uint64_t end)
{
    struct trace *trace = follower->trace;
    uint32_t space = is_private(follower, slot) ? follower->lane_space : 0;
    if (!storage->has_begun || storage->space != space)
        storage->last_write = storage->write_of_earlier_batch = (struct party){0};
    storage->has_begun = true;
    storage->is_callers = slot && slot->role != ROLE_INTERNAL && slot->role != NO_ROLE;
    storage->slot = slot;
    storage->stretch = follower->stretch;
    storage->space = space;
    storage->allocation = NO_ALLOCATION;
    if (slot && starts_unwritten(follower, slot)) {
        storage->allocation = (uint32_t)arrlenu(trace->allocations);
        arrput(trace->allocations, ((struct allocation){.begin = storage->base, .end = end, .slot = slot->id}));
    }
}

static struct storage *storage_at(struct follower *follower, uint64_t base)
{
    struct storage *storage;
    unsigned hash = (unsigned)(base * HASH_FACTOR >> 32);
    HASH_FIND_BYHASHVALUE(hh, follower->storages, &base, sizeof base, hash, storage);
    if (!storage) {
        storage = NEW_ZEROED(struct storage, 1);
        storage->base = base;
        HASH_ADD_BYHASHVALUE(hh, follower->storages, base, sizeof base, hash, storage);
    }
    if (storage->launch != follower->batch->launch)
        storage->has_begun = storage->is_callers = false;
    storage->launch = follower->batch->launch;
    return storage;
}

static bool goes_on_assembling(const struct follower *follower, const struct storage *storage, const struct slot *slot,
                               const struct storage *slots_own)
{
    if (!slot)
        return !storage->space;
    bool is_new_iteration = is_private(follower, slot) && storage->space && !follower->batch->may_follow_previous &&
                            storage->space != follower->lane_space;
    /* A slot that is never told to allocate was given its storage by another. */
    const struct control_flow *flow = follower->pypto->iterations.flow;
    bool is_own = slots_own == storage || (flow && !has_slot(&flow->assembled_slots, slot) && !storage->space);
    return is_own && is_assembled(follower, slot) && !is_new_iteration;
}

static struct storage *bind_tensor(struct follower *follower, const struct access *access)
{
    const struct view *view = access_view(follower->trace, access);
    struct slot *slot = tensor_of_row(follower->trace, access)->slot;
    struct storage *storage = storage_at(follower, view->base);
    struct storage **slots_own =
        slot ? &follower->slot_storages[key_index_rank(&follower->slot_ids, (uint64_t)slot->id)] : NULL;
    /* An outcast at the address of an incast is the same tensor, reshaped or updated in place. */
    if (location_of(access) == LOCATION_INCAST)
        storage->last_incast = follower->instance;
    bool goes_on = storage->is_callers || storage->last_incast == follower->instance ||
                   goes_on_assembling(follower, storage, slot, slot ? *slots_own : NULL);
    if (!storage->has_begun || !goes_on)
        begin_lifetime(follower, storage, slot, view->end);
    if (slot)
        *slots_own = storage;
    if (slot && !slot->name && storage->slot)
        slot->name = storage->slot->name;
    return storage;
}

static struct storage *storage_of(struct follower *follower, const struct access *access)
{
    const struct view *view = access_view(follower->trace, access);
    struct binding *binding = &follower->bindings[view->range_id];
    if (binding->instance != follower->instance || binding->storage->base != view->base)
        *binding = (struct binding){follower->instance, bind_tensor(follower, access)};
    return binding->storage;
}

/* A member of a wrap waits on chip for what a mate stores, and a value that the core fetches itself is logged with more
 * elements than it has. */
static bool may_misstate_read(const struct follower *follower, const struct access *read, const struct storage *storage)
{
    const struct call_operand *operand = operand_of_row(follower->trace, read);
    return (is_marked(read, MARK_IN_WRAP) && storage->last_stored_by_wrap == follower->instance) ||
           (operand && !operand->use.is_made);
}

/* One conflict between two batches is enough to show that the verdict needs the control flow. The last store of a batch
 * is nearly always used by a later one, and finding it so spares the search for all the others. */
static void look_for_carry(struct follower *follower, struct storage *storage, const struct access *access)
{
    enum { FEW_RUNS = 64 };
    const struct trace *trace = follower->trace;
    struct party party = {(uint32_t)(follower->batch - trace->batches), (int64_t)access->task, access};
    if (storage->last_write.batch != party.batch && storage->last_write.access)
        storage->write_of_earlier_batch = storage->last_write;
    if (access->kind != ACCESS_READ)
        storage->last_write = party;
    const struct access *earlier = storage->write_of_earlier_batch.access;
    if (earlier && !(earlier->kind == ACCESS_ATOMIC && access->kind == ACCESS_ATOMIC) &&
        regions_overlap(access_region(trace, earlier), access_region(trace, access), FEW_RUNS, NULL) == OVERLAPPING)
        report_carry(follower->pypto, storage->write_of_earlier_batch.batch, party.batch);
}

static void follow_instance(struct follower *follower, struct row_span rows)
{
    struct trace *trace = follower->trace;
    follower->instance++;
    for (const struct access *access = rows.first; access < rows.end; access++)
        if (location_of(access) == LOCATION_INCAST)
            storage_of(follower, access);
    for (const struct access *access = rows.first; access < rows.end; access++)
        if (is_marked(access, MARK_IN_WRAP) && access->kind != ACCESS_READ && location_of(access) != LOCATION_LOCAL)
            storage_of(follower, access)->last_stored_by_wrap = follower->instance;

    for (const struct access *access = rows.first; access < rows.end; access++) {
        uint32_t space = follower->lane_space, allocation = NO_ALLOCATION;
        if (location_of(access) != LOCATION_LOCAL) {
            struct storage *storage = storage_of(follower, access);
            if (follower->pypto->takes_batches_to_overlap && !follower->pypto->has_carry && !access->touches_nothing)
                look_for_carry(follower, storage, access);
            space = storage->stretch == follower->stretch ? storage->space : 0;
            if (access->kind != ACCESS_READ || !may_misstate_read(follower, access, storage))
                allocation = storage->allocation;
        }
        trace->memory_allocations[access_row(trace, access)] = allocation;
        if (trace->memory_spaces)
            trace->memory_spaces[access_row(trace, access)] = space;
    }
}

static void free_storages(struct follower *follower)
{
    struct storage *storage, *next;
    HASH_ITER(hh, follower->storages, storage, next)
    {
        HASH_DEL(follower->storages, storage);
        mem_free(storage);
    }
}

void follow_storage(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    struct follower follower = {pypto, trace, .bindings = NEW_ZEROED(struct binding, arrlenu(pypto->tensors.all))};
    for (const struct slot *slot = trace->slots; slot; slot = slot->next)
        key_index_add(&follower.slot_ids, (uint64_t)slot->id);
    key_index_seal(&follower.slot_ids);
    follower.slot_storages = NEW_ZEROED(struct storage *, arrlenu(follower.slot_ids.keys));
    trace->memory_allocations = NEW_ARRAY(uint32_t, trace->memory.row_count);
    FOR_EACH (batch, trace->batches)
        if (batch->overlaps_previous && !trace->memory_spaces)
            trace->memory_spaces = NEW_ARRAY(uint32_t, trace->memory.row_count);

    FOR_EACH (batch, trace->batches) {
        bool overlaps = batch->overlaps_previous || (batch + 1 < batch_end && batch[1].overlaps_previous);
        follower.batch = batch;
        follower.stretch += !batch->overlaps_previous;
        follower.lane_space = overlaps ? batch->lane + 1 : 0;
        for (struct row_span rows = no_rows_yet(trace, (size_t)(batch - trace->batches));
             next_rows(&rows, trace->op_bits);)
            follow_instance(&follower, rows);
    }
    free_storages(&follower);
    if (pypto->has_carry) {
        run_batches_in_turn(trace);
        mem_free(trace->memory_spaces);
        trace->memory_spaces = NULL;
    }
}
