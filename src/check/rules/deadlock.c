#include "check/rules/deadlock.h"

#include "check/rules/cycle.h"
#include "check/rules/deadlock_words.h"
#include "trace/names.h"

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
        if (!doubt && spans_ranks(trace, step->use))
            doubt = trace->doubts.other_rank;
        if (!doubt && (spans_ranks(trace, step->use) ? trace : rank_trace(trace, step->batch))->is_unclosed)
            doubt = DOUBT_NOT_CLOSED;
        if (doubt && !(is_still && doubt == DOUBT_NOT_CLOSED))
            return doubt;
    }
    return DOUBT_NONE;
}

/* Only a rank whose trace was cut short counts, and a rendezvous says the most. */
static void note_wait(const struct trace *trace, struct deadlock **of_ranks, uint32_t rank, struct deadlock *deadlock)
{
    if (trace->ranks[rank]->is_unclosed && (!of_ranks[rank] || is_at_rendezvous(deadlock)))
        of_ranks[rank] = deadlock;
}

/* A signal is taken to be owed by a rank that gave it before. */
static void look_behind(const struct trace *trace, struct deadlock *deadlock, struct deadlock **of_ranks)
{
    const struct hang *hang = deadlock->hang;
    if (hang->is_circle || !spans_ranks(trace, hang->steps->use) ||
        (is_at_rendezvous(deadlock) && !has_every_rank(trace, hang->steps->use)))
        return;
    uint32_t *owing = ranks_that(trace, hang, !is_at_rendezvous(deadlock));
    FOR_EACH (rank, owing)
        if (!deadlock->behind && *rank != trace->batches[hang->batch].rank) {
            deadlock->behind = of_ranks[*rank];
            deadlock->owing_rank = *rank;
        }
    arrfree(owing);
}

/* Each circle is told once, from a rendezvous if it has one. */
static void fold_circle(struct deadlock *member)
{
    struct deadlock *teller = member, *next = member;
    do {
        next->is_told_elsewhere = true;
        teller = is_at_rendezvous(next) && !is_at_rendezvous(teller) ? next : teller;
    } while ((next = next->behind) != member);
    teller->is_told_elsewhere = false;
    teller->comes_round = true;
}

static void relate_ranks(const struct trace *trace, struct deadlock *deadlocks)
{
    struct deadlock **of_ranks = NEW_ZEROED(struct deadlock *, arrlenu(trace->ranks));
    FOR_EACH (deadlock, deadlocks) {
        FOR_EACH (step, deadlock->hang->steps)
            if (step->use)
                note_wait(trace, of_ranks, trace->batches[step->batch].rank, deadlock);
        FOR_EACH (rank, deadlock->hang->arrived)
            if (is_at_rendezvous(deadlock))
                note_wait(trace, of_ranks, *rank, deadlock);
    }
    FOR_EACH (deadlock, deadlocks) {
        look_behind(trace, deadlock, of_ranks);
        deadlock->is_told_elsewhere =
            deadlock->behind && is_at_rendezvous(deadlock->behind) && !is_at_rendezvous(deadlock);
    }
    const struct deadlock **walked_from = NEW_ZEROED(const struct deadlock *, arrlenu(deadlocks));
    FOR_EACH (start, deadlocks) {
        struct deadlock *at = start;
        for (; at && !walked_from[at - deadlocks]; at = at->behind)
            walked_from[at - deadlocks] = start;
        if (at && walked_from[at - deadlocks] == start)
            fold_circle(at);
    }
    mem_free(of_ranks);
    mem_free(walked_from);
}

void find_deadlocks(const struct stretch_facts *facts, struct found *found)
{
    struct deadlock *deadlocks = NULL;
    FOR_EACH (hang, facts->graph->hangs)
        if (!facts->is_doubtful && !is_cycle(hang))
            arrput(deadlocks, (struct deadlock){hang});
    if (!deadlocks)
        return;
    if (facts->trace->job)
        relate_ranks(facts->trace, deadlocks);
    bool is_still = stands_still(facts->graph);
    FOR_EACH (deadlock, deadlocks)
        if (!deadlock->is_told_elsewhere) {
            arrput(found->flaws, flaw_of_deadlock(deadlock));
            arrlast(found->flaws).doubt = doubt_about(facts->trace, deadlock->hang, is_still);
        }
}
