#include "check/rules/lifetimes.h"

#include "check/rules/lifetime_words.h"
#include "check/rules/needs.h"
#include "trace/names.h"

#define NO_ROW UINT32_MAX

/* A row, and when its task runs: its position or, across stretches, its stretch. */
struct moment {
    uint32_t row, time;
};

struct life {
    struct moment allocation, free;
};

struct judge {
    const struct trace *trace;
    struct stretch batches;
    const struct graph *graph; /* NULL across stretches */
    const uint32_t *stretches; /* by batch, if so */
    struct needs needs;
    struct key_index allocations; /* those that these batches make or free */
    struct life *lives;
};

#define FOR_EACH_BATCH(batch, judge)                     \
    for (uint32_t(batch) = (judge)->batches.first_batch; \
         (batch) - (judge)->batches.first_batch < (judge)->batches.batch_count; (batch)++)

static const struct lifetime_event *events_of(const struct judge *judge)
{
    return table_rows(&judge->trace->lifetime_events, 0);
}

static struct moment moment_of(const struct judge *judge, uint32_t batch, const struct lifetime_event *event)
{
    return (struct moment){(uint32_t)(event - events_of(judge)),
                           judge->graph ? graph_position(judge->graph, batch, (int64_t)event->task)
                                        : judge->stretches[batch]};
}

static bool bounds_life(const struct lifetime_event *event)
{
    return event->operation <= LIFETIME_FREE && event->allocation != NO_ALLOCATION;
}

static void list_lives(struct judge *judge)
{
    const struct table *events = &judge->trace->lifetime_events;
    FOR_EACH_BATCH (batch, judge)
        FOR_EACH_ROW (const struct lifetime_event, event, events, batch)
            if (bounds_life(event))
                key_index_add(&judge->allocations, event->allocation);
    key_index_seal(&judge->allocations);
    arrfill(judge->lives, arrlenu(judge->allocations.keys), 0xFF);
    FOR_EACH_BATCH (batch, judge)
        FOR_EACH_ROW (const struct lifetime_event, event, events, batch) {
            if (!bounds_life(event))
                continue;
            struct life *life = &judge->lives[key_index_rank(&judge->allocations, event->allocation)];
            struct moment *moment = event->operation == LIFETIME_FREE ? &life->free : &life->allocation;
            if (moment->row == NO_ROW || event->line < events_of(judge)[moment->row].line)
                *moment = moment_of(judge, batch, event);
        }
}

static struct life life_of(const struct judge *judge, uint32_t allocation)
{
    uint32_t rank = allocation == NO_ALLOCATION ? NO_RANK : key_index_rank(&judge->allocations, allocation);
    return rank == NO_RANK ? (struct life){{NO_ROW}, {NO_ROW}} : judge->lives[rank];
}

/* Sets the task and the batch of one side, and returns its line. */
static uint32_t find_side(const struct trace *trace, uint32_t row, bool is_access, struct party *side)
{
    if (is_access) {
        const struct access *access = (const struct access *)table_rows(&trace->memory, 0) + row;
        *side = (struct party){batch_with_row(trace, &trace->memory, row), (int64_t)access->task, access};
        return access->line;
    }
    const struct lifetime_event *event = (const struct lifetime_event *)table_rows(&trace->lifetime_events, 0) + row;
    *side = (struct party){batch_with_row(trace, &trace->lifetime_events, row), (int64_t)event->task, NULL};
    return event->line;
}

static struct flaw flaw_between(const struct trace *trace, enum lifetime_fault fault, uint32_t first_row,
                                uint32_t second_row)
{
    struct party first = {0}, second;
    uint32_t line = find_side(trace, second_row, fault == ACCESS_BEFORE_ALLOCATION, &second);
    struct flaw flaw = flaw_of(&lifetime_kinds[fault], second.batch);
    flaw.second = second.task;
    flaw.line = line;
    flaw.number = (union lifetime_rows){.first = first_row, .second = second_row}.number;
    if (first_row != NO_ROW) {
        find_side(trace, first_row, fault == ACCESS_AFTER_FREE, &first);
        flaw.first = first.task;
        flaw.first_batch = first.batch;
    }
    const struct access *access = first.access ? first.access : second.access;
    flaw.doubt = access && access->uncertain ? trace->doubts.uncertain_access : DOUBT_NONE;
    return flaw;
}

static void note_reversed(struct flaw *flaw)
{
    flaw->number |= (union lifetime_rows){.is_reversed = true}.number;
}

static void require(struct judge *judge, enum lifetime_fault fault, struct moment first, struct moment second)
{
    if (first.row == NO_ROW || second.row == NO_ROW ||
        (judge->graph ? is_met(&judge->needs, first.time, second.time) : first.time <= second.time))
        return;
    struct flaw flaw = flaw_between(judge->trace, fault, first.row, second.row);
    if (judge->graph) {
        need_order(&judge->needs, first.time, second.time, flaw);
    } else {
        note_reversed(&flaw);
        arrput(*judge->needs.flaws, flaw);
    }
}

/* No order mends these, so they are said once, across stretches. */
static void reject(struct judge *judge, enum lifetime_fault fault, uint32_t first_row, uint32_t second_row)
{
    if (!judge->graph)
        arrput(*judge->needs.flaws, flaw_between(judge->trace, fault, first_row, second_row));
}

/* A host's allocation is over before a peer can map it. One on a stream need not be. */
static bool is_lent_from_stream(const struct judge *judge, struct moment allocation, struct moment use)
{
    const struct trace *trace = judge->trace;
    if (!trace->job || !judge->graph || allocation.row == NO_ROW)
        return false;
    struct party owner, user;
    find_side(trace, allocation.row, false, &owner);
    find_side(trace, use.row, false, &user);
    if (rank_trace(trace, owner.batch) == rank_trace(trace, user.batch))
        return false;
    trace_load_names((struct trace *)trace);
    const struct launch *launch = task_launch(trace, owner.batch, owner.task);
    return launch && !launch->is_on_host;
}

static void judge_event(struct judge *judge, const struct lifetime_event *event, struct moment now)
{
    struct life life = life_of(judge, event->allocation);
    if (event->allocation == NO_ALLOCATION) {
        reject(judge, event->operation == LIFETIME_FREE ? FREE_OF_NOTHING : USE_OF_NOTHING, NO_ROW, now.row);
    } else if (event->operation == LIFETIME_FREE && now.row != life.free.row) {
        reject(judge, SECOND_FREE, life.free.row, now.row);
    } else if (event->operation == LIFETIME_FREE) {
        require(judge, FREE_BEFORE_ALLOCATION, life.allocation, now);
    } else if (event->operation == LIFETIME_TAKE_OVER && life.free.row == NO_ROW) {
        reject(judge, REUSE_WITHOUT_FREE, life.allocation.row, now.row);
    } else if (event->operation == LIFETIME_TAKE_OVER) {
        if (!judge->trace->allocations[event->successor].is_guarded)
            require(judge, REUSE_BEFORE_FREE, life.free, now);
    } else {
        require(judge, USE_AFTER_FREE, now, life.free);
        if (event->operation == LIFETIME_USE || is_lent_from_stream(judge, life.allocation, now))
            require(judge, event->is_access ? SHARED_ACCESS_BEFORE_ALLOCATION : USE_BEFORE_ALLOCATION, life.allocation,
                    now);
    }
}

static void judge_accesses(struct judge *judge, const uint32_t *positions)
{
    const struct trace *trace = judge->trace;
    const struct access *accesses = table_rows(&trace->memory, 0);
    FOR_EACH_BATCH (batch, judge)
        FOR_EACH_ROW (const struct access, access, &trace->memory, batch) {
            uint32_t row = (uint32_t)(access - accesses);
            struct life life = life_of(judge, access->touches_nothing ? NO_ALLOCATION : trace->memory_allocations[row]);
            struct moment now = {row, judge->graph ? positions[row] : judge->stretches[batch]};
            require(judge, ACCESS_BEFORE_ALLOCATION, life.allocation, now);
            require(judge, ACCESS_AFTER_FREE, now, life.free);
        }
}

static void judge_batches(struct judge *judge, const uint32_t *positions, bool with_accesses)
{
    list_lives(judge);
    FOR_EACH_BATCH (batch, judge)
        FOR_EACH_ROW (const struct lifetime_event, event, &judge->trace->lifetime_events, batch)
            if (event->operation != LIFETIME_ALLOCATE)
                judge_event(judge, event, moment_of(judge, batch, event));
    if (with_accesses && judge->trace->memory_allocations && arrlenu(judge->lives))
        judge_accesses(judge, positions);
    key_index_free(&judge->allocations);
    arrfree(judge->lives);
}

void check_lifetimes_by_order(const struct stretch_facts *facts, struct found *found)
{
    if (!facts->trace->lifetime_events.row_count)
        return;
    struct judge judge = {facts->trace, facts->graph->stretch, facts->graph,
                          .needs = {facts->reach, &found->flaws, note_reversed}};
    judge_batches(&judge, facts->timeline.memory, true);
    settle_needs(&judge.needs);
}

void check_lifetimes_by_batch(const struct trace_facts *facts, struct found *found)
{
    const struct trace *trace = facts->trace;
    if (!trace->lifetime_events.row_count)
        return;
    uint32_t *stretches = NULL;
    FOR_EACH (batch, trace->batches) {
        uint32_t stretch = stretches ? arrlast(stretches) + !batch->overlaps_previous : 0;
        arrput(stretches, stretch);
    }
    struct judge judge = {trace, {0, (uint32_t)arrlenu(stretches)}, NULL, stretches, {.flaws = &found->flaws}};
    judge_batches(&judge, NULL, stretches && arrlast(stretches) > 0);
    arrfree(stretches);
}
