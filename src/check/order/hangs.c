/* Finds out why nodes are stuck: one circle for each knot, and each wait that all its updates together do not meet.
 * What is stuck only because it comes after one of these is left out. */
#include "check/order/knots.h"

struct finder {
    struct graph *graph;
    const struct knots *all;
    bool *is_explained; /* by knot of `all` */
    uint32_t *places;   /* by node, in the walk that looks for a circle */
};

static uint32_t batch_of_use(const struct graph *graph, uint32_t row)
{
    return batch_with_row(graph->trace, &graph->trace->signal_uses, row);
}

static void describe_wait(const struct graph *graph, uint32_t node, struct hang_step *step)
{
    const struct draft *draft = graph->draft;
    const struct threshold *threshold = &draft->thresholds[node - draft->first_threshold];
    const struct counter *counter = &draft->counters[threshold->counter];
    step->use = use_at(graph, threshold->use);
    for (uint32_t i = counter->first_update; i < counter[1].first_update; i++) {
        const struct signal_use *use = use_at(graph, draft->updates[i].use);
        step->total = value_after(step->total, use);
        if (graph->positions[draft->updates[i].at] != NO_POSITION)
            step->reached = value_after(step->reached, use);
    }
}

static void add_unmet_wait(struct graph *graph, uint32_t node)
{
    const struct draft *draft = graph->draft;
    const struct threshold *threshold = &draft->thresholds[node - draft->first_threshold];
    const struct counter *counter = &draft->counters[threshold->counter];
    struct hang hang = {.batch = batch_of_use(graph, threshold->use)};
    arrput(hang.steps, ((struct hang_step){.batch = hang.batch, .task = (int64_t)use_at(graph, threshold->use)->task}));
    describe_wait(graph, node, hang.steps);
    for (uint32_t i = counter->first_update; i < counter[1].first_update; i++) {
        uint32_t rank = graph->trace->batches[batch_of_use(graph, draft->updates[i].use)].rank;
        if (!hang.arrived || arrlast(hang.arrived) != rank)
            arrput(hang.arrived, rank);
    }
    arrput(graph->hangs, hang);
}

/* What in its knot a node is held up by first: a task by the earliest task before it, and else by a wait, which in turn
 * is held up by the first update that would help. NO_RANK if there is none. The result is marked as a link is. */
static uint32_t first_need(const struct graph *graph, const struct knots *knots, uint32_t node)
{
    const struct draft *draft = graph->draft;
    uint32_t best = NO_RANK, end = end_of_needs(graph, node, knots->waits);
    for (uint32_t i = draft->need_starts[node]; i < end; i++) {
        uint32_t need = NODE_OF(draft->needs[i]);
        if (knots->of_node[need] == knots->of_node[node] && need < NODE_OF(best))
            best = draft->needs[i];
    }
    if (node < draft->first_threshold || best == NO_RANK)
        return best;
    /* The lowest stuck threshold stands for all, so it is the one that has the updates. */
    const struct counter *counter = &draft->counters[draft->thresholds[node - draft->first_threshold].counter];
    for (uint32_t i = counter->first_update; NODE_OF(best) < draft->first_threshold && i < counter[1].first_update;
         i++) {
        const struct signal_use *use = use_at(graph, draft->updates[i].use);
        if (knots->of_node[draft->updates[i].at] == knots->of_node[node] &&
            (use->operation != SIGNAL_RAISE || use->value >= threshold_value(graph, node - draft->first_threshold)))
            return draft->updates[i].at;
    }
    return best;
}

/* Follows first needs until they come round. Each node is marked as its link to the next is. NULL if there is none. */
static uint32_t *find_circle(const struct finder *finder, const struct knots *knots, uint32_t node)
{
    uint32_t *walk = NULL, *circle = NULL, *places = finder->places;
    for (uint32_t need; places[node] == NO_RANK && (need = first_need(finder->graph, knots, node)) != NO_RANK;) {
        places[node] = (uint32_t)arrlenu(walk);
        arrput(walk, node | (need & ON_ONE_STREAM));
        node = NODE_OF(need);
    }
    if (walk)
        arrappend(circle, walk + places[node], arrlenu(walk) - places[node]);
    FOR_EACH (walked, walk)
        places[NODE_OF(*walked)] = NO_RANK;
    arrfree(walk);
    return circle;
}

/* Of a task's end, the task and its start, each needs the next. */
static bool continues_task(const struct draft *draft, uint32_t previous, uint32_t node)
{
    return (is_end(draft, previous) && owner_of(draft, previous) == node) ||
           (is_start(draft, node) && owner_of(draft, node) == previous);
}

static void add_circle(struct graph *graph, const uint32_t *circle)
{
    const struct draft *draft = graph->draft;
    size_t count = arrlenu(circle), first = 0;
    uint32_t lowest = NO_RANK;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = NODE_OF(circle[i]), owner = owner_of(draft, node);
        if (owner < lowest && graph_is_task(graph, owner) &&
            !continues_task(draft, NODE_OF(circle[(i + count - 1) % count]), node)) {
            lowest = owner;
            first = i;
        }
    }
    struct hang hang = {.batch = graph_batch(graph, lowest == NO_RANK ? NODE_OF(*circle) : lowest), .is_circle = true};
    for (size_t i = first; lowest != NO_RANK && i < first + count; i++) {
        uint32_t node = NODE_OF(circle[i % count]), owner = owner_of(draft, node);
        int64_t task = graph_task(graph, owner);
        if (!hang.steps || (task >= 0 && !continues_task(draft, NODE_OF(circle[(i + count - 1) % count]), node)))
            arrput(hang.steps, ((struct hang_step){.batch = graph_batch(graph, owner), .task = task}));
        struct hang_step *step = &arrlast(hang.steps);
        if (task >= 0)
            step->edge = circle[i % count] & ON_ONE_STREAM ? BY_STREAM : BY_EDGE;
        else if (node >= draft->first_threshold && !step->use)
            describe_wait(graph, node, step);
        else if (task == NO_TASK)
            step->edge = BY_BATCH;
    }
    arrput(graph->hangs, hang);
}

static bool follows_another_knot(const struct graph *graph, const struct knots *knots, uint32_t knot)
{
    const struct draft *draft = graph->draft;
    for (const uint32_t *node = knots->nodes + knots->starts[knot]; node < knots->nodes + knots->starts[knot + 1];
         node++)
        for (uint32_t i = draft->need_starts[*node]; i < draft->need_starts[*node + 1]; i++) {
            uint32_t other = knots->of_node[NODE_OF(draft->needs[i])];
            if (other != NO_RANK && other != knot)
                return true;
        }
    return false;
}

static void explain_knots(const struct finder *finder, const struct knots *knots)
{
    for (uint32_t knot = 0; knot + 1 < arrlenu(knots->starts); knot++) {
        uint32_t first = knots->nodes[knots->starts[knot]];
        bool *is_explained = &finder->is_explained[finder->all->of_node[first]];
        /* A signal might be met without this circle, once what it follows is mended. */
        if (*is_explained || (knots->waits == ALL_WAITS && follows_another_knot(finder->graph, knots, knot)))
            continue;
        uint32_t *circle = find_circle(finder, knots, first);
        *is_explained = circle != NULL;
        if (circle)
            add_circle(finder->graph, circle);
        else if (knots->waits == ALL_WAITS)
            add_unmet_wait(finder->graph, first);
        arrfree(circle);
    }
}

/* The fewer kinds of wait a circle needs, the more surely it is the fault. */
void find_hangs(struct graph *graph, const struct knots *knots)
{
    struct finder finder = {graph, knots, NEW_ZEROED(bool, arrlenu(knots->starts))};
    arrfill(finder.places, graph->node_count, 0xFF);
    for (enum waits waits = NO_WAITS; arrlenu(graph->draft->thresholds) && waits < ALL_WAITS; waits++) {
        struct knots fewer = find_knots(graph, waits);
        explain_knots(&finder, &fewer);
        knots_free(&fewer);
    }
    struct knots all = *knots;
    all.waits = arrlenu(graph->draft->thresholds) ? ALL_WAITS : NO_WAITS;
    explain_knots(&finder, &all);
    mem_free(finder.is_explained);
    arrfree(finder.places);
}
