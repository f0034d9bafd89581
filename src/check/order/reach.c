/* Narrow graphs and far questions are settled by one spine after another, and what is left by sweeps. */
#include "check/order/reach.h"

#include "base/parallel.h"
#include "base/thresholds.h"
#include "check/order/hold.h"

struct question {
    uint64_t key; /* sorts far questions apart from near ones, whose sweeps they would stretch, and then by target */
    uint32_t from, number;
};

static uint32_t target_of(const struct question *question)
{
    return (uint32_t)question->key;
}

/* The questions that one sweep answers. */
struct round {
    uint32_t first_question, end_question;
    uint32_t first, last; /* positions */
};

void reach_start(struct reach *reach, const struct graph *graph, unsigned jobs)
{
    reach->graph = graph;
    reach->jobs = jobs;
    if (graph->size)
        spine_fit(&reach->spine, graph, 0, graph->size - 1, NULL);
}

void reach_share(struct reach *copy, const struct reach *reach, unsigned jobs)
{
    copy->graph = reach->graph;
    copy->spine = reach->spine;
    copy->jobs = jobs;
}

/* Two classes for each doubling of the distance. */
static uint64_t distance_class_of(uint32_t distance)
{
    distance = GREATER(distance, thresholds.near_positions);
    unsigned top_bit = 31 - (unsigned)__builtin_clz(distance);
    return 2 * top_bit + (distance >> (top_bit - 1) & 1);
}

void reach_ask(struct reach *reach, uint32_t from, uint32_t to)
{
    const struct graph *graph = reach->graph;
    if (reach->answered)
        arrclear(reach->answers);
    reach->answered = false;
    bool is_evident = from <= to && reach_is_evident(reach, from, to);
    uint32_t end = graph->predecessor_starts[to + 1];
    bool is_open = !is_evident && end > graph->predecessor_starts[to] && graph->predecessors[end - 1] >= from &&
                   !spine_refutes(&reach->spine, from, to);
    bool is_direct = is_open && reach_is_direct(graph, from, to);
    if (is_open && !is_direct)
        arrput(reach->open,
               ((struct question){distance_class_of(to - from) << 32 | to, from, (uint32_t)arrlenu(reach->answers)}));
    arrput(reach->answers, is_evident || is_direct);
    if (graph->signals)
        arrput(reach->asked, ((struct link){from, to}));
}

/* Returns how many positions the sweeps would cover between them, and in `whole` the span of them all. */
static uint64_t plan_rounds(struct reach *reach, struct round *whole)
{
    const struct question *open = reach->open;
    uint32_t count = (uint32_t)arrlenu(open);
    uint64_t cost = 0;
    *whole = (struct round){.first = NO_POSITION};
    arrclear(reach->rounds);
    for (uint32_t i = 0; i < count;) {
        struct round round = {.first_question = i, .first = NO_POSITION};
        for (unsigned targets = 0; i < count && open[i].key >> 32 == open[round.first_question].key >> 32; i++) {
            if ((targets == 0 || target_of(&open[i]) != round.last) && ++targets > SWEEP_TARGETS)
                break;
            round.first = LESSER(round.first, open[i].from);
            round.last = target_of(&open[i]);
        }
        round.end_question = i;
        arrput(reach->rounds, round);
        cost += round.last - round.first;
        whole->first = LESSER(whole->first, round.first);
        whole->last = GREATER(whole->last, round.last);
    }
    return cost;
}

static void try_another_spine(struct reach *reach, struct round whole)
{
    struct spine trial = {0};
    uint32_t *weights = NEW_ZEROED(uint32_t, reach->graph->size);
    FOR_EACH (question, reach->open) {
        weights[question->from]++;
        weights[target_of(question)]++;
    }
    spine_fit(&trial, reach->graph, whole.first, whole.last, weights);
    size_t kept = 0;
    FOR_EACH (question, reach->open)
        if (spine_proves(&trial, question->from, target_of(question)))
            reach->answers[question->number] = true;
        else if (!spine_refutes(&trial, question->from, target_of(question)))
            reach->open[kept++] = *question;
    arrresize(reach->open, kept);
    mem_free(weights);
    spine_free(&trial);
}

static void sweep_round(void *context, size_t index, unsigned worker)
{
    struct reach *reach = context;
    struct round round = reach->rounds[index];
    const struct question *first = reach->open + round.first_question, *end = reach->open + round.end_question;
    struct target targets[SWEEP_TARGETS] = {{target_of(first), 0, first->from}};
    unsigned last = 0;
    for (const struct question *question = first; question < end; question++) {
        if (target_of(question) != targets[last].position) {
            last++;
            targets[last] = (struct target){target_of(question), last, question->from};
        }
        targets[last].earliest = LESSER(targets[last].earliest, question->from);
    }
    sweep_back(&reach->sweeps[worker], reach->graph, targets, last + 1, INT64_MAX);
    last = 0;
    for (const struct question *question = first; question < end; question++) {
        last += target_of(question) != targets[last].position;
        if (has_target(swept_targets(&reach->sweeps[worker], question->from), last))
            reach->answers[question->number] = true;
    }
}

static void answer_by_edges(struct reach *reach)
{
    sort_pairs(reach->open, arrlenu(reach->open));
    struct round whole;
    uint64_t cost = plan_rounds(reach, &whole);
    for (uint64_t saved = cost;
         cost && LESSER(saved, cost / 2) > (uint64_t)thresholds.spine_cost * (whole.last - whole.first);) {
        try_another_spine(reach, whole);
        saved = cost;
        cost = plan_rounds(reach, &whole);
        saved -= LESSER(saved, cost);
    }
    while (arrlenu(reach->sweeps) < reach->jobs)
        arrput(reach->sweeps, (struct sweep){0});
    parallel_for(cost < thresholds.threaded_steps ? 1 : reach->jobs, arrlenu(reach->rounds), sweep_round, reach);
    arrrelease(reach->open);
    FOR_EACH (sweep, reach->sweeps)
        sweep_release(sweep);
}

static void answer_by_signals(struct reach *reach)
{
    size_t count = arrlenu(reach->asked), open = 0;
    uint32_t *numbers = NEW_ARRAY(uint32_t, count);
    uint8_t *answers = NEW_ARRAY(uint8_t, count);
    for (uint32_t i = 0; i < count; i++)
        if (!reach->answers[i] && reach->asked[i].from < reach->asked[i].to) {
            reach->asked[open] = reach->asked[i];
            numbers[open++] = i;
        }
    hold_answer(reach->graph, reach->asked, open, answers);
    arrfill(reach->undecided, count, false);
    for (size_t i = 0; i < open; i++) {
        reach->answers[numbers[i]] = answers[i] == ORDERED;
        reach->undecided[numbers[i]] = answers[i] == ORDER_UNDECIDED;
    }
    arrrelease(reach->asked);
    mem_free(numbers);
    mem_free(answers);
}

const bool *reach_answer(struct reach *reach)
{
    reach->answered = true;
    if (arrlenu(reach->open))
        answer_by_edges(reach);
    arrclear(reach->undecided);
    if (arrlenu(reach->asked))
        answer_by_signals(reach);
    return reach->answers;
}

void reach_release(struct reach *reach)
{
    spine_free(&reach->spine);
    arrfree(reach->answers);
}
