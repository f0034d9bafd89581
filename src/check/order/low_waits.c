#include "check/order/low_waits.h"

#include "check/order/draft.h"
#include "check/order/reach.h"

#include <pthread.h>

/* So that advice for each of many findings stays cheap. */
enum { MOST_TASKS_BACK = 16, MOST_UPDATES = 512 };

struct low_waits {
    const struct trace *trace;
    pthread_mutex_t lock;
    bool is_built;
    struct graph graph;
    struct reach reach;
    uint64_t *waits;        /* the waiter's position above the wait's row */
    uint32_t *counters;     /* by object: its place plus 1, or 0 if no task has to wait for it */
    uint64_t *values;       /* by update: what the counter is before it in the replay */
    uint32_t *chains_left;  /* by update: how many chains have it or a later one */
    uint32_t *chain_visits; /* by chain */
    uint32_t visit;
};

struct low_waits *low_waits_new(const struct trace *trace)
{
    struct low_waits *waits = NEW_ARRAY(struct low_waits, 1);
    *waits = (struct low_waits){trace, PTHREAD_MUTEX_INITIALIZER};
    return waits;
}

/* True the first time that a visit comes to the position's chain. */
static bool visit_chain(struct low_waits *waits, uint32_t position)
{
    uint32_t *last = &waits->chain_visits[waits->graph.chains[position]];
    bool is_new = *last != waits->visit;
    *last = waits->visit;
    return is_new;
}

static void build(struct low_waits *waits)
{
    const struct trace *trace = waits->trace;
    struct graph *graph = &waits->graph;
    graph->keeps_counters = true;
    graph_build(graph, trace, (struct stretch){0, (uint32_t)arrlenu(trace->batches)});
    graph_keep_certain(graph);
    reach_start(&waits->reach, graph, 1);
    const struct draft *draft = graph->draft;
    waits->counters = NEW_ZEROED(uint32_t, arrlenu(trace->sync_objects));
    waits->values = NEW_ARRAY(uint64_t, arrlenu(draft->updates));
    waits->chains_left = NEW_ARRAY(uint32_t, arrlenu(draft->updates));
    waits->chain_visits = NEW_ZEROED(uint32_t, graph->chain_count);
    FOR_EACH_COUNTER (counter, draft) {
        waits->counters[use_at(graph, draft->thresholds[counter->first_threshold].use)->object] =
            (uint32_t)(counter - draft->counters) + 1;
        uint64_t value = 0;
        for (uint32_t i = counter->first_update; i < counter[1].first_update; i++) {
            waits->values[i] = value;
            value = value_after(value, use_at(graph, draft->updates[i].use));
        }
        waits->visit++;
        for (uint32_t i = counter[1].first_update, chains = 0; i-- > counter->first_update;)
            waits->chains_left[i] = chains += visit_chain(waits, draft->updates[i].at);
    }
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct signal_use, use, &trace->signal_uses, batch)
            if (use->operation == SIGNAL_WAIT && waits->counters[use->object])
                arrput(waits->waits, (uint64_t)graph_position(graph, batch, (int64_t)use->task) << 32 |
                                         (uint32_t)(use - use_at(graph, 0)));
    sort_high_halves(waits->waits, arrlenu(waits->waits));
}

/* Updates that come after the waiter can never help it. Of the others, it must need one that comes after `early`, so
 * the wait is raised past all that the rest can give. Returns 0 if that cannot be shown. */
static uint64_t value_that_needs(struct low_waits *waits, const struct counter *counter, uint32_t early,
                                 uint32_t waiter)
{
    const struct graph *graph = &waits->graph;
    const struct update *updates = graph->draft->updates;
    uint32_t first = counter->first_update, last = counter[1].first_update;
    for (uint32_t count = last - first; count > 0; count /= 2)
        first += updates[first + count / 2].at < LESSER(early, waiter) ? count - count / 2 : 0;
    if (first == last)
        return 0;
    uint32_t end = (uint32_t)LESSER(last, first + LESSER(MOST_UPDATES, 16 * (uint64_t)waits->chains_left[first]));
    for (uint32_t i = first; i < end; i++) {
        reach_ask(&waits->reach, early, updates[i].at);
        reach_ask(&waits->reach, waiter, updates[i].at);
    }
    const bool *follows = reach_answer(&waits->reach);
    uint64_t value = waits->values[first];
    uint32_t held_chains = 0;
    const struct signal_use *needed = NULL;
    waits->visit++;
    for (uint32_t i = first; i < end; i++, follows += 2) {
        const struct signal_use *use = use_at(graph, updates[i].use);
        if (updates[i].at >= graph->first_stuck || reach_is_undecided(&waits->reach, 2 * (i - first) + 1))
            return 0;
        if (follows[0] || follows[1])
            held_chains += visit_chain(waits, updates[i].at);
        else
            value = value_after(value, use);
        needed = !needed && follows[0] && !follows[1] ? use : needed;
    }
    bool is_all_seen = end == last || held_chains == waits->chains_left[first];
    return needed && is_all_seen && value_after(value, needed) > value ? value_after(value, needed) : 0;
}

static uint32_t previous_on_chain(const struct graph *graph, uint32_t position)
{
    uint32_t previous = NO_POSITION;
    FOR_EACH_PREDECESSOR (predecessor, graph, position)
        previous = graph->chains[*predecessor] == graph->chains[position] ? *predecessor : previous;
    return previous;
}

/* The node for the start of a task of a rendezvous, or NO_RANK. */
static uint32_t start_of(const struct graph *graph, uint32_t position)
{
    uint32_t first = graph->predecessor_starts[position];
    uint32_t node =
        first < graph->predecessor_starts[position + 1] ? graph->nodes[graph->predecessors[first]] : NO_RANK;
    return is_start(graph->draft, node) ? node : NO_RANK;
}

static bool raise_before(struct low_waits *waits, uint32_t early, uint32_t late, struct raised_wait *raised)
{
    const struct graph *graph = &waits->graph;
    size_t count = arrlenu(waits->waits), tried = 0;
    for (unsigned back = 0; back < MOST_TASKS_BACK && late != NO_POSITION && !tried; back++) {
        for (size_t i = lower_bound(waits->waits, count, sizeof *waits->waits, (uint64_t)late << 32);
             i < count && waits->waits[i] >> 32 == late && tried++ < MOST_TASKS_BACK; i++) {
            const struct signal_use *wait = use_at(graph, (uint32_t)waits->waits[i]);
            uint32_t start = start_of(graph, late);
            uint64_t value = value_that_needs(waits, &graph->draft->counters[waits->counters[wait->object] - 1], early,
                                              start == NO_RANK ? late : graph->positions[start]);
            if (value > wait->value) {
                struct party waiter = {graph_batch(graph, graph->nodes[late]), (int64_t)wait->task, NULL};
                *raised = (struct raised_wait){waiter, wait->object, wait->value, value};
                return true;
            }
        }
        late = previous_on_chain(graph, late);
    }
    return false;
}

static bool starts_before_end(struct low_waits *waits, uint32_t starting, uint32_t ending)
{
    const struct graph *graph = &waits->graph;
    uint32_t start = start_of(graph, starting), other_start = start_of(graph, ending);
    if (start == NO_RANK)
        return false;
    reach_ask(&waits->reach, graph->positions[start],
              other_start == NO_RANK ? ending : graph->positions[other_start + 1]);
    return *reach_answer(&waits->reach);
}

struct question {
    struct low_waits *waits;
    struct party first, second;
    struct raised_wait *raised; /* NULL to ask whether they must overlap */
    bool answer;
};

static void answer(void *context)
{
    struct question *question = context;
    struct low_waits *waits = question->waits;
    if (!waits->is_built)
        build(waits);
    waits->is_built = true;
    uint32_t first = graph_position(&waits->graph, question->first.batch, question->first.task),
             second = graph_position(&waits->graph, question->second.batch, question->second.task);
    if (GREATER(first, second) >= waits->graph.first_stuck)
        return;
    if (!question->raised)
        question->answer = starts_before_end(waits, second, first);
    else if (raise_before(waits, first, second, question->raised))
        question->answer = true;
    else if (raise_before(waits, second, first, question->raised))
        question->answer = question->raised->is_reversed = true;
}

static bool ask(struct question question)
{
    struct low_waits *waits = question.waits;
    if (!waits->trace->signal_uses.row_count)
        return false;
    pthread_mutex_lock(&waits->lock);
    const char *failure = scope_try(current_scope(), answer, &question);
    pthread_mutex_unlock(&waits->lock);
    if (failure)
        fail("%s", failure);
    return question.answer;
}

bool wait_to_raise(struct low_waits *waits, struct party first, struct party second, struct raised_wait *raised)
{
    return ask((struct question){waits, first, second, raised});
}

bool must_overlap(struct low_waits *waits, struct party first, struct party second)
{
    return ask((struct question){waits, first, second, NULL});
}
