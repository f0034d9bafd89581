#include "trace/join.h"

#include "trace/build.h"
#include "trace/sync.h"

#include <inttypes.h>

/* Until all ranks are there, the space of an access to a shared range is this and its place in job.shared_ranges. */
#define SHARED_SPACE (UINT32_C(1) << 31)

/* What a rank's numbers become in the job. */
struct offsets {
    uint32_t rank, batch, space, allocation, object, view, shared_range;
    uint32_t first_shared_space; /* in the rank */
    uint8_t doubts[UINT8_MAX + 1];
};

static uint32_t space_in_job(const struct offsets *offsets, uint32_t space)
{
    return space < offsets->first_shared_space
               ? offsets->space + space
               : SHARED_SPACE | (offsets->shared_range + space - offsets->first_shared_space);
}

static uint32_t allocation_in_job(const struct offsets *offsets, uint32_t allocation)
{
    return allocation == NO_ALLOCATION ? NO_ALLOCATION : offsets->allocation + allocation;
}

/* The job's tables are marked with the places of its batches. */
static void move_rows(struct table *into, struct table *from, const struct trace *rank)
{
    for (uint32_t batch = 0; from->row_count && batch < arrlenu(rank->batches); batch++)
        table_append(into, rank->first_batch + batch, table_rows(from, batch), table_count(from, batch),
                     from->row_size);
    table_free(from);
}

static void join_doubts(struct trace *job, const struct trace *rank, struct offsets *offsets)
{
    for (size_t doubt = 0; doubt < FIRST_SOURCE_DOUBT; doubt++)
        offsets->doubts[doubt] = (uint8_t)doubt;
    FOR_EACH (doubt, rank->source_doubts)
        offsets->doubts[FIRST_SOURCE_DOUBT + (doubt - rank->source_doubts)] =
            add_source_doubt(job, doubt->reason, doubt->remedy);
    add_reason(job, &job->doubts.uncertain_access, offsets->doubts[rank->doubts.uncertain_access]);
    add_reason(job, &job->doubts.uncertain_edge, offsets->doubts[rank->doubts.uncertain_edge]);
    add_reason(job, &job->doubts.inherited_slot, offsets->doubts[rank->doubts.inherited_slot]);
    job->writes_are_missing |= rank->writes_are_missing;
    job->is_unclosed |= rank->is_unclosed;
    job->lacks_order |= rank->lacks_order;
}

static void join_batches(struct trace *job, const struct trace *rank, const struct offsets *offsets)
{
    FOR_EACH (own, rank->batches) {
        uint8_t doubt = offsets->doubts[own->doubt];
        struct batch batch = {.seq = own->seq,
                              .rank = offsets->rank,
                              .lane = offsets->rank,
                              .overlaps_previous = arrlenu(job->batches) > 0,
                              .doubt = doubt,
                              .hazard_doubt = doubt};
        arrput(job->batches, batch);
    }
    /* Those about the whole trace stay with the rank, for the caller to word. */
    FOR_EACH (own, rank->flaws) {
        struct flaw flaw = *own;
        flaw.first_batch += offsets->batch;
        flaw.batch += offsets->batch;
        if (own->batch != NO_BATCH)
            arrput(job->flaws, flaw);
    }
}

static void join_accesses(struct trace *job, struct trace *rank, const struct offsets *offsets)
{
    for (size_t row = 0; row < rank->cells.row_count; row++)
        arrput(job->cell_spaces, offsets->space);
    bool has_allocations = arrlenu(job->allocations) > 0;
    while (has_allocations && arrlenu(job->memory_allocations) < job->memory.row_count)
        arrput(job->memory_allocations, NO_ALLOCATION);
    for (size_t row = 0; row < rank->memory.row_count; row++) {
        arrput(job->memory_spaces, space_in_job(offsets, rank->memory_spaces ? rank->memory_spaces[row] : 0));
        if (has_allocations)
            arrput(
                job->memory_allocations,
                allocation_in_job(offsets, rank->memory_allocations ? rank->memory_allocations[row] : NO_ALLOCATION));
    }
    shift_views(&rank->cells, offsets->view);
    shift_views(&rank->memory, offsets->view);
    append_views(job, rank->views);
    arrfree(rank->views);
    arrfree(rank->memory_spaces);
    arrfree(rank->memory_allocations);
    move_rows(&job->cells, &rank->cells, rank);
    move_rows(&job->memory, &rank->memory, rank);
    job->access_rows += rank->access_rows;
}

static void join_edges(struct trace *job, struct trace *rank)
{
    adopt_edge_kinds(job, rank->edge_kinds, &rank->edges, rank->shared_edges);
    for (uint32_t batch = 0; batch < arrlenu(rank->batches); batch++) {
        table_append(&job->edges, rank->first_batch + batch, table_rows(&rank->edges, batch),
                     table_count(&rank->edges, batch), sizeof(struct edge));
        table_append(&job->edges, rank->first_batch + batch, rank->shared_edges, arrlenu(rank->shared_edges),
                     sizeof(struct edge));
    }
    table_free(&rank->edges);
    arrfree(rank->shared_edges);
    job->edge_rows += rank->edge_rows;
}

static void join_lifetimes(struct trace *job, struct trace *rank, const struct offsets *offsets)
{
    FOR_EACH (allocation, rank->allocations) {
        allocation->space += offsets->space;
        arrput(job->allocations, *allocation);
    }
    FOR_EACH (range, rank->shared_ranges) {
        range->holder = allocation_in_job(offsets, range->holder);
        range->rank = offsets->rank;
        FOR_EACH (block, range->blocks)
            block->allocation += offsets->allocation;
        arrput(job->shared_ranges, *range);
    }
    FOR_ALL_ROWS (struct lifetime_event, event, &rank->lifetime_events) {
        event->allocation = allocation_in_job(offsets, event->allocation);
        if (event->operation == LIFETIME_TAKE_OVER)
            event->successor += offsets->allocation;
    }
    arrfree(rank->allocations);
    move_rows(&job->lifetime_events, &rank->lifetime_events, rank);
}

static void join_signals(struct trace *job, struct trace *rank, const struct offsets *offsets)
{
    FOR_EACH (object, rank->sync_objects) {
        object->rank = offsets->rank;
        object->is_shared |= object->kind == SYNC_RENDEZVOUS;
        arrput(job->sync_objects, *object);
    }
    FOR_ALL_ROWS (struct signal_use, use, &rank->signal_uses)
        use->object += offsets->object;
    FOR_ALL_ROWS (struct exclusion, exclusion, &rank->exclusions)
        exclusion->key += offsets->object;
    arrfree(rank->sync_objects);
    move_rows(&job->signal_uses, &rank->signal_uses, rank);
    move_rows(&job->exclusions, &rank->exclusions, rank);
}

void join_rank(struct joining *joining, uint32_t rank, struct trace *trace)
{
    struct trace *job = joining->job;
    struct offsets offsets = {.rank = rank,
                              .batch = (uint32_t)arrlenu(job->batches),
                              .space = joining->space_count,
                              .allocation = (uint32_t)arrlenu(job->allocations),
                              .object = (uint32_t)arrlenu(job->sync_objects),
                              .view = (uint32_t)arrlenu(job->views),
                              .shared_range = (uint32_t)arrlenu(job->shared_ranges),
                              .first_shared_space = (uint32_t)arrlenu(trace->allocations) + 1};
    job->ranks[rank] = trace;
    trace->first_batch = offsets.batch;
    joining->space_count += offsets.first_shared_space;
    join_doubts(job, trace, &offsets);
    join_batches(job, trace, &offsets);
    join_lifetimes(job, trace, &offsets);
    join_accesses(job, trace, &offsets);
    join_edges(job, trace);
    join_signals(job, trace, &offsets);
}

/* Shared bytes start out unwritten only if every allocation that is known to hold them does. They are then an
 * allocation of their own, which no task makes or frees. */
static uint32_t *add_shared_allocations(struct trace *job, const struct shared_range *of_ranks)
{
    uint32_t *places = NULL;
    arrfill(places, arrlenu(job->shared_ranges), 0xFF);
    FOR_EACH (range, job->shared_ranges)
        if (range->holder != NO_ALLOCATION) {
            places[range - job->shared_ranges] = (uint32_t)arrlenu(job->allocations);
            const struct allocation *holder = &job->allocations[range->holder];
            struct allocation bytes = {holder->id,   0,       range->size,     holder->name,
                                       range->space, NO_SLOT, job->is_unclosed};
            arrput(job->allocations, bytes);
        }
    FOR_EACH (range, of_ranks)
        if (range->holder != NO_ALLOCATION)
            job->allocations[places[find_shared_range(job, range->key) - job->shared_ranges]].holds_data |=
                job->allocations[range->holder].holds_data;
    return places;
}

static void add_borrow(struct trace *job, uint32_t batch, const struct access *access, uint32_t allocation)
{
    table_mark(&job->lifetime_events, batch, 0);
    add_use_of_access(&job->lifetime_events, access, allocation, LIFETIME_BORROW);
}

/* Takes the blocks that the row is sure to touch. */
static void borrow_blocks(struct trace *job, size_t row, const struct freed_block *blocks)
{
    const struct access *access = (struct access *)job->memory.bytes + row;
    struct region region = access_region(job, access);
    uint64_t last = region.begin + region.span - 1;
    for (size_t i = lower_bound(blocks, arrlenu(blocks), sizeof *blocks, region.begin);
         i < arrlenu(blocks) && blocks[i].begin <= last; i++) {
        bool has_first = blocks[i].begin <= region.begin, has_last = last <= blocks[i].last;
        if (access->unknown ? has_first && has_last : has_first || has_last || region.run == region.span)
            add_borrow(job, table_seq_of(&job->memory, row), access, blocks[i].allocation);
    }
}

/* Each key is a space of its own. Where two keys stand for the same bytes, a rank that has only the one would never
 * meet a rank that has only the other. */
static void report_bytes_under_two_keys(struct trace *job, const struct shared_range *of_ranks)
{
    struct tally {
        uint32_t ranks, ranks_with_both;
        const struct shared_range *inner; /* as the first rank with both has it */
    } *tallies = NEW_ZEROED(struct tally, arrlenu(job->shared_ranges));
    FOR_EACH (range, of_ranks) {
        struct tally *tally = &tallies[find_shared_range(job, range->key) - job->shared_ranges];
        tally->ranks++;
        if (range->outer && !tally->inner)
            tally->inner = range;
        tally->ranks_with_both += range->outer && range->outer->key == tally->inner->outer->key;
    }
    for (size_t i = 0; i < arrlenu(job->shared_ranges); i++) {
        const struct shared_range *inner = tallies[i].inner;
        if (!inner)
            continue;
        const struct tally *outer = &tallies[find_shared_range(job, inner->outer->key) - job->shared_ranges];
        if (tallies[i].ranks_with_both == LESSER(tallies[i].ranks, outer->ranks))
            continue;
        add_incomplete(job,
                       mem_printf("rank %u shares the same bytes under keys %" PRIu64 " and %" PRIu64, inner->rank,
                                  inner->outer->key, inner->key),
                       "ranks that have only one of them were not compared; give those bytes one key on every rank");
        job->writes_are_missing = true;
        break;
    }
    mem_free(tallies);
}

/* A rank that only maps a range must be done with it before the rank that allocated it frees it. */
static void settle_shared_ranges(struct joining *joining)
{
    struct trace *job = joining->job;
    struct shared_range *of_ranks = NULL;
    arrappend(of_ranks, job->shared_ranges, arrlenu(job->shared_ranges));
    merge_shared_ranges(job, joining->space_count);
    report_bytes_under_two_keys(job, of_ranks);
    uint32_t *allocations = add_shared_allocations(job, of_ranks);
    FOR_EACH (range, of_ranks) {
        struct shared_range *merged = find_shared_range(job, range->key);
        range->space = merged->space;
        merged->blocks = merged->blocks ? merged->blocks : range->blocks;
    }
    for (size_t row = 0; of_ranks && row < job->memory.row_count; row++) {
        if (!(job->memory_spaces[row] & SHARED_SPACE))
            continue;
        const struct shared_range *own = &of_ranks[job->memory_spaces[row] - SHARED_SPACE];
        size_t place = own->space - joining->space_count;
        job->memory_spaces[row] = own->space;
        if (job->shared_ranges[place].blocks && !own->blocks && own->holder == NO_ALLOCATION)
            borrow_blocks(job, row, job->shared_ranges[place].blocks);
        if (allocations[place] == NO_ALLOCATION)
            continue;
        job->memory_allocations[row] = allocations[place];
        if (own->holder == NO_ALLOCATION)
            add_borrow(job, table_seq_of(&job->memory, row), (struct access *)job->memory.bytes + row,
                       job->shared_ranges[place].holder);
    }
    arrfree(of_ranks);
    arrfree(allocations);
}

void finish_join(struct joining *joining)
{
    struct trace *job = joining->job;
    settle_shared_ranges(joining);
    struct key_index places = {0};
    for (size_t batch = 0; batch < arrlenu(job->batches); batch++)
        key_index_add(&places, batch);
    key_index_seal(&places);
    group_tables(job, false, &places);
    key_index_free(&places);
    job->launch_count = arrlenu(job->batches) > 0;
    FOR_EACH (rank, job->ranks)
        if (*rank)
            (*rank)->views = job->views; /* for access_range() */
    settle_sync_objects(job);
}
