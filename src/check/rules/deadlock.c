#include "check/rules/deadlock.h"

#include "check/rules/cycle.h"
#include "trace/names.h"
#include "trace/naming.h"

#include <inttypes.h>

enum { SHOWN_RANKS = 8 };

/* A flaw's detail. The trace of a rank that hangs ends there, so what it would have done later is missing too. */
struct deadlock {
    const struct hang *hang;
    const struct hang_step *held_up; /* the wait of a rank that this one waits for; may be NULL */
    uint32_t held_up_rank;
};

static void add_wait(char **text, const struct trace *trace, const struct hang_step *step)
{
    const struct signal_use *use = step->use;
    text_add(text, use->operation == RENDEZVOUS ? "waits at " : "waits for ");
    if (use->operation == FLAG_TAKE)
        text_printf(text, "set %" PRIu64 " of ", use->value + 1);
    add_sync_name(text, trace, use->object,
                  use->operation == RENDEZVOUS  ? "rendezvous"
                  : use->operation == FLAG_TAKE ? "flag"
                                                : "signal");
    if (use->operation == SIGNAL_WAIT)
        text_printf(text, " to reach %" PRIu64, use->value);
}

static bool has_every_rank(const struct trace *trace, const struct signal_use *use)
{
    return trace->job && use->operation == RENDEZVOUS && use->value == arrlenu(trace->ranks);
}

/* The ranks of the job that did their part, or those that did not. */
static uint32_t *ranks_that(const struct trace *trace, const struct hang *hang, bool arrived)
{
    uint32_t *ranks = NULL;
    for (uint32_t rank = 0, next = 0; rank < arrlenu(trace->ranks); rank++) {
        bool has_arrived = next < arrlenu(hang->arrived) && hang->arrived[next] == rank;
        next += has_arrived;
        if (has_arrived == arrived)
            arrput(ranks, rank);
    }
    return ranks;
}

static void add_ranks(char **text, const struct trace *trace, const struct hang *hang, bool arrived)
{
    uint32_t *ranks = ranks_that(trace, hang, arrived);
    size_t count = arrlenu(ranks), shown = count > SHOWN_RANKS + 1 ? SHOWN_RANKS : count;
    text_add(text, count == 1 ? "rank " : "ranks ");
    for (size_t i = 0; i < shown; i++)
        text_printf(text, "%s%" PRIu32, i == 0 ? "" : i + 1 == count ? " and " : ", ", ranks[i]);
    if (shown < count)
        text_printf(text, " and %zu more", count - shown);
    arrfree(ranks);
}

static void word_absent_parties(const struct trace *trace, const struct hang *hang, const struct wording *wording)
{
    const struct hang_step *step = hang->steps;
    text_add(wording->headline, ", where ");
    if (has_every_rank(trace, step->use)) {
        add_ranks(wording->headline, trace, hang, false);
        text_add(wording->headline, " never arrived");
    } else {
        text_printf(wording->headline, "only %" PRIu64 " of %" PRIu64 " parties arrived", step->total,
                    step->use->value);
        if (trace->job) {
            text_add(wording->headline, ", from ");
            add_ranks(wording->headline, trace, hang, true);
        }
    }
    text_add(wording->advice, "make the same call in every party, with the same key and number of parties");
}

static void word_absent_signal(const struct trace *trace, const struct deadlock *deadlock,
                               const struct wording *wording)
{
    const struct hang_step *step = deadlock->hang->steps;
    bool is_shared = trace->sync_objects[step->use->object].is_shared;
    if (step->use->operation == FLAG_TAKE)
        text_add(wording->headline, ", which never comes");
    else if (step->total == 0)
        text_add(wording->headline, ", which nothing adds to or raises");
    else
        text_printf(wording->headline, ", which stops at %" PRIu64, step->total);
    if (is_shared && deadlock->hang->arrived) {
        text_add(wording->headline, " after the signals of ");
        add_ranks(wording->headline, trace, deadlock->hang, true);
    }
    if (deadlock->held_up)
        text_add(wording->advice, "have one of the ranks signal before it waits");
    else if (step->use->operation == FLAG_TAKE)
        text_add(wording->advice, "set the flag once for each take");
    else
        text_add(wording->advice, "add the signal that is missing");
    if (step->total && !deadlock->held_up)
        text_printf(wording->advice, ", or lower the wait from %" PRIu64 " to %" PRIu64, step->use->value, step->total);
    if (trace->job && !is_shared && step->total == 0)
        text_add(wording->advice, "; if another rank is to do that, both must call depv_share_signal");
}

static void word_unmet_wait(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct deadlock *deadlock = flaw->detail;
    const struct hang_step *step = deadlock->hang->steps;
    text_add(wording->advice, "it waits for ever");
    if (deadlock->held_up) {
        text_printf(wording->advice, ", while rank %" PRIu32 " ", deadlock->held_up_rank);
        add_wait(wording->advice, trace, deadlock->held_up);
    }
    text_add(wording->advice, "; ");
    add_wait(wording->headline, trace, step);
    if (step->use->operation == RENDEZVOUS)
        word_absent_parties(trace, deadlock->hang, wording);
    else
        word_absent_signal(trace, deadlock, wording);
}

static bool is_queued(const struct hang_step *step)
{
    return !step->use && step->edge == BY_STREAM;
}

/* Of the tasks that only queue behind one another, it shows the last. */
static void word_circle(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    const struct hang *hang = ((const struct deadlock *)flaw->detail)->hang;
    size_t meetings = 0;
    const struct hang_step *too_high = NULL;
    FOR_EACH (step, hang->steps) {
        const struct hang_step *previous = step == hang->steps ? &arrlast(hang->steps) : step - 1;
        if (is_queued(previous) && is_queued(step))
            continue;
        char *text = NULL;
        if (step->use) {
            add_wait(&text, trace, step);
            if (step->use->operation == SIGNAL_WAIT)
                text_printf(&text, ", but without the next task it stays at %" PRIu64, step->reached);
            else
                text_add(&text, step->use->operation == FLAG_TAKE ? " by the next task" : " for the next task");
            meetings += step->use->operation == RENDEZVOUS;
            too_high = step->use->operation == SIGNAL_WAIT && step->reached && !too_high ? step : too_high;
        }
        arrput(*wording->steps, ((struct flaw_step){{step->batch, step->task, NULL}, text ? text : edge_words(step)}));
    }
    if (arrlenu(*wording->steps) == 1)
        text_add(wording->headline, "a task waits for itself");
    else
        text_printf(wording->headline, "%zu tasks wait for each other in a circle", arrlenu(*wording->steps));
    text_add(wording->advice, meetings > 1 ? "have all parties come to these rendezvous in one order, so that one side "
                                             "sends while the other receives"
                              : meetings   ? "let the parties of the rendezvous run side by side"
                                           : "signal before waiting, or put the two on different streams");
    if (too_high)
        text_printf(wording->advice, ", or lower the wait from %" PRIu64 " to %" PRIu64, too_high->use->value,
                    too_high->reached);
}

static const struct hang_step *first_wait(const struct hang *hang)
{
    const struct hang_step *step = hang->steps;
    while (!step->use)
        step++;
    return step;
}

static struct flaw_subject subject_of(const struct trace *trace, const struct flaw *flaw)
{
    const struct deadlock *deadlock = flaw->detail;
    return (struct flaw_subject){.tensor = sync_object_name(trace, first_wait(deadlock->hang)->use->object)};
}

static bool spans_ranks(const struct trace *trace, const struct signal_use *use)
{
    return trace->job && (use->operation == RENDEZVOUS || trace->sync_objects[use->object].is_shared);
}

/* More rows only add order, so a circle stands unless another update could meet one of its signals. */
static bool needs_all_rows(const struct hang *hang)
{
    bool needs = !hang->is_circle;
    FOR_EACH (step, hang->steps)
        needs |= step->use && step->use->operation == SIGNAL_WAIT;
    return needs;
}

/* True if the rank has host threads, and each has a task that never finishes: all that it does later comes after. */
static bool is_held_up(const struct graph *graph, uint32_t rank)
{
    const struct trace *trace = graph->trace;
    struct key_index threads = {0}, held = {0};
    uint32_t first = trace->ranks[rank]->first_batch;
    for (uint32_t batch = first; batch < arrlenu(trace->batches) && trace->batches[batch].rank == rank; batch++)
        FOR_EACH (task, graph->batches[batch - graph->stretch.first_batch].tasks.keys) {
            const struct launch *launch = task_launch(trace, batch, (int64_t)*task);
            if (launch && launch->is_on_host)
                key_index_add(graph_finishes(graph, graph_node(graph, batch, (int64_t)*task)) ? &threads : &held,
                              launch->stream_no);
        }
    key_index_seal(&held);
    bool is_held = arrlenu(held.keys) > 0;
    FOR_EACH (thread, threads.keys)
        is_held &= key_index_rank(&held, *thread) != NO_RANK;
    key_index_free(&threads);
    key_index_free(&held);
    return is_held;
}

static bool has_ended(const struct trace *rank)
{
    return rank && !rank->is_unclosed && !rank->lacks_order;
}

/* A job that was killed had nothing more to give if each rank had ended or was waiting for the others. */
static bool stands_still(const struct graph *graph)
{
    const struct trace *trace = graph->trace;
    bool is_still = trace->job && trace->is_unclosed;
    FOR_EACH (hang, graph->hangs)
        FOR_EACH (step, hang->steps)
            is_still &= !step->use || !needs_all_rows(hang) || spans_ranks(trace, step->use);
    if (is_still)
        trace_load_names((struct trace *)trace);
    for (uint32_t rank = 0; is_still && rank < arrlenu(trace->ranks); rank++)
        is_still = has_ended(trace->ranks[rank]) || (trace->ranks[rank] && is_held_up(graph, rank));
    return is_still;
}

static bool absent_ranks_have_ended(const struct trace *trace, const struct hang *hang)
{
    if (hang->is_circle || !has_every_rank(trace, hang->steps->use))
        return false;
    uint32_t *absent = ranks_that(trace, hang, false);
    bool have_ended = true;
    FOR_EACH (rank, absent)
        have_ended &= has_ended(trace->ranks[*rank]);
    arrfree(absent);
    return have_ended;
}

static uint8_t doubt_about(const struct trace *trace, const struct hang *hang, bool is_still)
{
    FOR_EACH (step, hang->steps) {
        const struct batch *batch = &trace->batches[step->batch];
        uint8_t doubt = batch->doubt ? batch->doubt : batch->hazard_doubt;
        /* Sets and rounds are matched by counting, which a lost row throws off. */
        if (doubt == DOUBT_DROPPED_ROWS)
            return doubt;
        if (!step->use || !needs_all_rows(hang) || absent_ranks_have_ended(trace, hang))
            continue;
        if (!doubt && (spans_ranks(trace, step->use) ? trace : rank_trace(trace, step->batch))->is_unclosed)
            doubt = DOUBT_NOT_CLOSED;
        if (doubt && !(is_still && doubt == DOUBT_NOT_CLOSED))
            return doubt;
    }
    return DOUBT_NONE;
}

/* Only a rank whose trace was cut short counts, and a rendezvous says the most. */
static void note_wait(const struct trace *trace, const struct hang_step **waits, uint32_t rank,
                      const struct hang_step *step)
{
    if (step->use && trace->ranks[rank]->is_unclosed && (!waits[rank] || step->use->operation == RENDEZVOUS))
        waits[rank] = step;
}

/* By rank, one wait that holds it up. */
static const struct hang_step **waits_of_ranks(const struct graph *graph)
{
    const struct trace *trace = graph->trace;
    const struct hang_step **waits = NEW_ZEROED(const struct hang_step *, arrlenu(trace->ranks));
    FOR_EACH (hang, graph->hangs) {
        FOR_EACH (step, hang->steps)
            note_wait(trace, waits, trace->batches[step->batch].rank, step);
        FOR_EACH (rank, hang->arrived)
            if (hang->steps->use->operation == RENDEZVOUS)
                note_wait(trace, waits, *rank, hang->steps);
    }
    return waits;
}

/* A signal is taken to be owed by a rank that gave it before. */
static struct deadlock look_behind(const struct trace *trace, const struct hang *hang, const struct hang_step **waits)
{
    const struct signal_use *use = hang->steps->use;
    struct deadlock deadlock = {hang};
    if (hang->is_circle || !spans_ranks(trace, use) || (use->operation == RENDEZVOUS && !has_every_rank(trace, use)))
        return deadlock;
    uint32_t *owing = ranks_that(trace, hang, use->operation != RENDEZVOUS);
    FOR_EACH (rank, owing)
        if (!deadlock.held_up && *rank != trace->batches[hang->batch].rank)
            deadlock = (struct deadlock){hang, waits[*rank], *rank};
    arrfree(owing);
    return deadlock;
}

static struct flaw flaw_of_deadlock(struct deadlock deadlock)
{
    static const struct flaw_kind circle = {DEPV_RULE_DEADLOCK, .advice = "none of them can ever finish; ",
                                            .subject = subject_of, .word = word_circle};
    static const struct flaw_kind unmet = {DEPV_RULE_DEADLOCK, "a task ", .file = &dv_sync_file, .subject = subject_of,
                                           .word = word_unmet_wait};
    const struct hang *hang = deadlock.hang;
    const struct hang_step *waiter = first_wait(hang),
                           *next = waiter == &arrlast(hang->steps) ? hang->steps : waiter + 1;
    struct flaw flaw = flaw_of(hang->is_circle ? &circle : &unmet, waiter->batch);
    flaw.detail = memcpy(NEW_ARRAY(struct deadlock, 1), &deadlock, sizeof deadlock);
    flaw.second = waiter->task;
    flaw.line = waiter->use->line;
    if (hang->is_circle) {
        flaw.first = next->task;
        flaw.first_batch = next->batch;
    }
    return flaw;
}

void find_deadlocks(const struct stretch_facts *facts, struct found *found)
{
    const struct trace *trace = facts->trace;
    if (facts->is_doubtful || !facts->graph->hangs || !trace->signal_uses.row_count)
        return;
    bool is_still = stands_still(facts->graph);
    const struct hang_step **waits = trace->job ? waits_of_ranks(facts->graph) : NULL;
    FOR_EACH (hang, facts->graph->hangs) {
        if (is_cycle(hang))
            continue;
        struct deadlock deadlock = look_behind(trace, hang, waits);
        if (deadlock.held_up && deadlock.held_up->use->operation == RENDEZVOUS &&
            hang->steps->use->operation != RENDEZVOUS)
            continue;
        arrput(found->flaws, flaw_of_deadlock(deadlock));
        arrlast(found->flaws).doubt = doubt_about(trace, hang, is_still);
    }
    mem_free(waits);
}
