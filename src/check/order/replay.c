/* Replay order is a possible run. It always takes the ready task with the smallest id, and in a job the ranks take
 * turns, so that of two unordered tasks the first is the one that its own rank gets to sooner. */
#include "check/order/draft.h"

/* A node that is not ready watches one node that it needs, and an update watches its task. Watchers are numbered from
 * 1: first the nodes, then the updates. */
struct run {
    struct graph *graph;
    struct draft *draft;
    uint32_t *turns, *by_turn; /* NULL if each node's turn is its number */
    uint32_t *helpers;         /* ready, and taking no turns */
    struct gauge {
        uint64_t value;
        uint32_t next_threshold;
    } * gauges;
};

static void push_ready(struct draft *draft, uint32_t turn)
{
    size_t place = arrlenu(draft->ready);
    arrput(draft->ready, turn);
    for (uint32_t *heap = draft->ready; place > 0 && heap[(place - 1) / 2] > turn; place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
        heap[(place - 1) / 2] = turn;
    }
}

static uint32_t pop_ready(uint32_t *heap)
{
    uint32_t smallest = heap[0], moved = arrpop(heap);
    size_t place = 0, size = arrlenu(heap);
    for (size_t child; (child = 2 * place + 1) < size; place = child) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= moved)
            break;
        heap[place] = heap[child];
    }
    heap[place] = moved;
    return smallest;
}

static void deal_turns(struct run *run)
{
    const struct graph *graph = run->graph;
    const struct batch *batches = graph->trace->batches + graph->stretch.first_batch;
    uint32_t count = run->draft->first_helper, step = 0;
    uint32_t *turns = run->turns = NEW_ARRAY(uint32_t, count), *starts = NEW_ZEROED(uint32_t, (size_t)count + 2);
    for (uint32_t i = 0; i < graph->stretch.batch_count; i++) {
        const struct batch_nodes *nodes = &graph->batches[i];
        uint32_t first_task = nodes->first + (uint32_t)arrlenu(nodes->joins.keys);
        step = i > 0 && batches[i].rank == batches[i - 1].rank ? step : 0;
        for (uint32_t node = nodes->first; node < (i + 1 < graph->stretch.batch_count ? nodes[1].first : count);
             node++) {
            starts[(turns[node] = step) + 1]++;
            step += node - first_task < arrlenu(nodes->tasks.keys);
        }
    }
    counts_to_starts(starts, (size_t)count + 2);
    run->by_turn = NEW_ARRAY(uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        run->by_turn[turns[node] = starts[turns[node]]++] = node;
    mem_free(starts);
}

static void watch(struct draft *draft, uint32_t node, uint32_t watcher)
{
    draft->next_watchers[watcher] = draft->first_watchers[node];
    draft->first_watchers[node] = watcher + 1;
}

/* If not, the node is looked at again when the one that it lacks is placed. */
static bool is_ready(const struct run *run, uint32_t node)
{
    struct draft *draft = run->draft;
    for (uint32_t *cursor = &draft->cursors[node]; *cursor < draft->need_starts[node + 1]; ++*cursor)
        if (run->graph->positions[NODE_OF(draft->needs[*cursor])] == NO_POSITION) {
            watch(draft, NODE_OF(draft->needs[*cursor]), node);
            return false;
        }
    return true;
}

/* The tasks of a rendezvous go together, and what stands for signals goes as soon as it can. */
static bool takes_turns(const struct draft *draft, uint32_t node)
{
    const uint32_t *starts = &draft->need_starts[node];
    return node < draft->first_helper && (starts[0] == starts[1] || !is_start(draft, NODE_OF(draft->needs[*starts])));
}

static void wake(struct run *run, uint32_t node)
{
    if (!is_ready(run, node))
        return;
    if (takes_turns(run->draft, node))
        push_ready(run->draft, run->turns ? run->turns[node] : node);
    else
        arrput(run->helpers, node);
}

static void give_position(struct graph *graph, uint32_t node)
{
    graph->positions[node] = graph->first_stuck;
    graph->nodes[graph->first_stuck++] = node;
}

/* A threshold comes right after the update that meets it. */
static void apply(struct run *run, const struct update *update)
{
    struct graph *graph = run->graph;
    struct draft *draft = run->draft;
    struct gauge *gauge = &run->gauges[update->counter];
    gauge->value = value_after(gauge->value, use_at(graph, update->use));
    while (gauge->next_threshold < draft->counters[update->counter + 1].first_threshold &&
           threshold_value(graph, gauge->next_threshold) <= gauge->value) {
        give_position(graph, draft->first_threshold + gauge->next_threshold);
        arrput(run->helpers, draft->first_threshold + gauge->next_threshold++);
    }
}

static void place(struct run *run, uint32_t node)
{
    struct graph *graph = run->graph;
    struct draft *draft = run->draft;
    if (node < draft->first_threshold)
        give_position(graph, node);
    size_t queued = arrlenu(run->helpers);
    for (uint32_t next = draft->first_watchers[node]; next;) {
        uint32_t watcher = next - 1;
        next = draft->next_watchers[watcher];
        if (watcher < graph->node_count)
            wake(run, watcher);
        else
            apply(run, &draft->updates[watcher - graph->node_count]);
    }
    if (arrlenu(run->helpers) > queued + 1)
        sort_numbers(run->helpers + queued, arrlenu(run->helpers) - queued);
}

static void place_all_ready(struct run *run)
{
    for (;;) {
        for (size_t i = 0; i < arrlenu(run->helpers); i++)
            place(run, run->helpers[i]);
        arrclear(run->helpers);
        if (!arrlenu(run->draft->ready))
            return;
        uint32_t turn = pop_ready(run->draft->ready);
        place(run, run->by_turn ? run->by_turn[turn] : turn);
    }
}

/* Nodes are mostly numbered in an order that works, so only those that the scan has passed go through the heap. */
static void scan(struct run *run)
{
    struct draft *draft = run->draft;
    for (uint32_t node = draft->first_helper; node < draft->first_threshold; node++)
        wake(run, node);
    FOR_EACH (member, draft->members)
        wake(run, *member);
    place_all_ready(run);
    for (uint32_t turn = 0; turn < draft->first_helper; turn++) {
        uint32_t node = run->by_turn ? run->by_turn[turn] : turn;
        if (takes_turns(draft, node) && is_ready(run, node)) {
            place(run, node);
            place_all_ready(run);
        }
    }
}

void replay(struct graph *graph)
{
    struct draft *draft = graph->draft;
    uint32_t count = graph->size = graph->node_count;
    graph->first_stuck = 0;
    arrfill(graph->positions, count, 0xFF);
    arrresize(graph->nodes, count);
    if (draft->links_ascend && count == draft->first_helper && !graph->trace->job) {
        for (uint32_t node = 0; node < count; node++)
            give_position(graph, node);
        return;
    }
    struct run run = {graph, draft};
    if (graph->trace->job)
        deal_turns(&run);
    arrclear(draft->cursors);
    arrappend(draft->cursors, draft->need_starts, draft->first_threshold);
    arrfill(draft->first_watchers, count, 0);
    arrresize(draft->next_watchers, count + arrlenu(draft->updates));
    for (size_t i = arrlenu(draft->updates); i-- > 0;)
        watch(draft, draft->updates[i].at, count + (uint32_t)i);
    run.gauges = NEW_ARRAY(struct gauge, arrlenu(draft->counters));
    FOR_EACH (counter, draft->counters)
        run.gauges[counter - draft->counters] = (struct gauge){0, counter->first_threshold};
    scan(&run);
    arrrelease(draft->cursors);
    arrrelease(draft->first_watchers);
    arrrelease(draft->next_watchers);
    arrrelease(draft->ready);
    mem_free(run.gauges);
    arrfree(run.helpers);
    mem_free(run.turns);
    mem_free(run.by_turn);
}
