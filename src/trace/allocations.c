/* Replays the allocations in their order, and looks each access up at the time when it was recorded. */
#include "trace/cut.h"
#include "trace/holders.h"
#include "trace/spaces.h"

struct replay {
    struct trace *trace;
    struct holders holders;
    struct cutter cutter;
    uint32_t epoch;
    uint32_t *allocating_rows; /* by allocation, its row in lifetime_events or NO_RANK */
    uint32_t *previous;
};

static void add_take_over(struct replay *replay, uint32_t successor, uint32_t previous)
{
    struct table *events = &replay->trace->lifetime_events;
    uint32_t row = replay->allocating_rows[successor];
    /* One that is older than the trace may have been freed while nothing was recorded. */
    if (row == NO_RANK ||
        (replay->allocating_rows[previous] == NO_RANK && !replay->trace->allocations[previous].is_freed))
        return;
    struct lifetime_event event = ((struct lifetime_event *)events->bytes)[row];
    event.operation = LIFETIME_TAKE_OVER;
    event.allocation = previous;
    event.successor = successor;
    table_mark(events, table_seq_of(events, row), 0);
    TABLE_ADD(events, struct lifetime_event) = event;
}

static void advance_to(struct replay *replay, size_t epoch)
{
    for (; replay->epoch < epoch; replay->epoch++) {
        uint32_t made = replay->epoch, last = NO_ALLOCATION;
        hand_bytes_to(&replay->holders, replay->trace->allocations, made, &replay->previous);
        FOR_EACH (previous, replay->previous)
            if (*previous < made && *previous != last)
                add_take_over(replay, made, last = *previous);
    }
}

static struct destination destination_in(const struct replay *replay, uint32_t allocation)
{
    if (allocation == NO_ALLOCATION)
        return (struct destination){0, NO_ALLOCATION};
    return (struct destination){replay->trace->allocations[allocation].space,
                                allocation < replay->epoch ? allocation : NO_ALLOCATION};
}

/* An access to bytes that are allocated only later meets the accesses of that allocation, and must come before its
 * free. Whoever has the bytes after that is then ordered too. */
static void note_borrow(struct replay *replay, size_t row, uint32_t allocation)
{
    if (allocation != NO_ALLOCATION && allocation >= replay->epoch)
        add_use_of_row(replay->trace, row, allocation, LIFETIME_BORROW);
}

static void assign_row(struct replay *replay, size_t row)
{
    struct trace *trace = replay->trace;
    const struct access *access = (struct access *)trace->memory.bytes + row;
    struct region region = access_region(trace, access);
    struct holding holding = {0, UINT64_MAX, NO_ALLOCATION};
    if (!access->touches_nothing)
        holding = holding_at(&replay->holders, region.begin);
    if (region_end(region) <= holding.end) {
        struct destination destination = destination_in(replay, holding.allocation);
        trace->memory_spaces[row] = destination.space;
        trace->memory_allocations[row] = destination.allocation;
        note_borrow(replay, row, holding.allocation);
        return;
    }
    begin_cut(&replay->cutter, row);
    for (uint64_t at = region.begin; at < region_end(region); at = holding.end) {
        holding = holding_at(&replay->holders, at);
        if (cut_piece(&replay->cutter, holding.begin, holding.end, destination_in(replay, holding.allocation)))
            note_borrow(replay, row, holding.allocation);
    }
    end_cut(&replay->cutter);
}

static void find_holder(struct replay *replay, struct share *share)
{
    struct holding holding = holding_at(&replay->holders, share->begin);
    share->holder = share->end <= holding.end ? holding.allocation : NO_ALLOCATION;
}

/* Bytes that were shared before they were allocated have a holder only if it is the only one that they ever have. */
static void keep_sole_holder(struct replay *replay, struct share *share)
{
    uint32_t first = share->holder;
    if (first < share->epoch)
        return;
    find_holder(replay, share);
    if (share->holder != first)
        share->holder = NO_ALLOCATION;
}

static void list_freed_blocks(struct replay *replay, struct share *share)
{
    for (uint64_t at = share->begin, end; share->holder == NO_ALLOCATION && at < share->end; at = end) {
        struct holding holding = holding_at(&replay->holders, at);
        end = LESSER(holding.end, share->end);
        if (holding.allocation != NO_ALLOCATION && replay->trace->allocations[holding.allocation].is_freed)
            arrput(share->blocks,
                   ((struct freed_block){end - 1 - share->begin, at - share->begin, holding.allocation}));
    }
}

/* Marks the allocations that are freed, and returns the rows that make them. */
static uint32_t *index_events(const struct trace *trace)
{
    uint32_t *rows = NULL, row = 0;
    arrfill(rows, arrlenu(trace->allocations), 0xFF);
    FOR_ALL_ROWS (const struct lifetime_event, event, &trace->lifetime_events) {
        if (event->operation == LIFETIME_ALLOCATE)
            rows[event->allocation] = row;
        if (event->operation == LIFETIME_FREE && event->allocation != NO_ALLOCATION)
            trace->allocations[event->allocation].is_freed = true;
        row++;
    }
    return rows;
}

/* Each is its epoch, then its row or, past the rows, its share. */
static uint64_t *list_steps(const struct trace *trace, const struct share *shares)
{
    uint64_t *steps = NULL, place = 0;
    FOR_EACH (epoch, trace->memory_allocations)
        arrput(steps, (uint64_t)*epoch << 32 | place++);
    FOR_EACH (share, shares)
        arrput(steps, (uint64_t)share->epoch << 32 | place++);
    sort_high_halves(steps, arrlenu(steps));
    return steps;
}

void assign_allocations(struct trace *trace, struct share *shares)
{
    size_t row_count = trace->memory.row_count, count = arrlenu(trace->allocations);
    if (!count) {
        arrfill(trace->memory_spaces, row_count, 0);
        arrfill(trace->memory_allocations, row_count, 0xFF);
        FOR_EACH (share, shares)
            share->holder = NO_ALLOCATION;
        return;
    }
    struct replay replay = {trace, holders_new(trace->allocations), {trace}, 0, index_events(trace)};
    /* So each byte starts out with the first allocation that is going to have it. */
    for (uint32_t place = (uint32_t)count; place-- > 0;) {
        trace->allocations[place].space = place + 1;
        hand_bytes_to(&replay.holders, trace->allocations, place, &replay.previous);
    }
    arrresize(trace->memory_spaces, row_count);
    uint64_t *steps = list_steps(trace, shares);
    FOR_EACH (step, steps) {
        advance_to(&replay, *step >> 32);
        if ((uint32_t)*step < row_count)
            assign_row(&replay, (uint32_t)*step);
        else
            find_holder(&replay, &shares[(uint32_t)*step - row_count]);
    }
    advance_to(&replay, count);
    FOR_EACH (share, shares) {
        keep_sole_holder(&replay, share);
        list_freed_blocks(&replay, share);
    }
    arrfree(steps);
    arrfree(replay.allocating_rows);
    arrfree(replay.previous);
    holders_free(&replay.holders);
}
