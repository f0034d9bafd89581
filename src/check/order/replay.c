/* Replay order is the topological order that always takes the ready node with the smallest number. */
#include "check/order/replay.h"

#include "base/text.h"

#include <inttypes.h>

enum { SHOWN_CYCLE_TASKS = 16 };

static void list_successors(struct graph *graph)
{
    size_t count = graph->node_count;
    arrfill(graph->successor_starts, count + 2, 0);
    arrfill(graph->waiting, count, 0);
    arrfill(graph->stream_parents, count, 0xFF);
    arrresize(graph->successors, arrlenu(graph->links));
    FOR_EACH (link, graph->links) {
        if (link->from & ON_ONE_STREAM) {
            link->from &= ~ON_ONE_STREAM;
            graph->stream_parents[link->to] = LESSER(graph->stream_parents[link->to], link->from);
        }
        graph->successor_starts[link->from + 2]++;
        graph->waiting[link->to]++;
    }
    counts_to_starts(graph->successor_starts, count + 2);
    FOR_EACH (link, graph->links)
        graph->successors[graph->successor_starts[link->from + 1]++] = link->to;
    arrrelease(graph->links);
}

static void push_ready(struct graph *graph, uint32_t node)
{
    size_t place = arrlenu(graph->ready);
    arrput(graph->ready, node);
    for (uint32_t *heap = graph->ready; place > 0 && heap[(place - 1) / 2] > node; place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
        heap[(place - 1) / 2] = node;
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

/* Nodes are mostly numbered in an order that works, so only those that the scan has passed go through the heap. */
static void assign_positions(struct graph *graph)
{
    arrfill(graph->positions, graph->node_count, 0xFF);
    arrresize(graph->nodes, graph->node_count);
    graph->size = 0;
    for (uint32_t scanned = 0; scanned < graph->node_count; scanned++) {
        if (graph->waiting[scanned])
            continue;
        for (uint32_t node = scanned;; node = pop_ready(graph->ready)) {
            graph->positions[node] = graph->size;
            graph->nodes[graph->size++] = node;
            for (uint32_t i = graph->successor_starts[node]; i < graph->successor_starts[node + 1]; i++)
                if (--graph->waiting[graph->successors[i]] == 0 && graph->successors[i] < scanned)
                    push_ready(graph, graph->successors[i]);
            if (!arrlenu(graph->ready))
                break;
        }
    }
}

/* Every node without a position waits for another such node, so going backwards must come round. */
static uint32_t *find_cycle(const struct graph *graph)
{
    uint32_t *waits_for = NULL, *cycle = NULL, start = 0;
    arrfill(waits_for, graph->node_count, 0);
    for (uint32_t node = graph->node_count; node-- > 0;) {
        if (graph->positions[node] != NO_POSITION)
            continue;
        start = node;
        for (uint32_t i = graph->successor_starts[node]; i < graph->successor_starts[node + 1]; i++)
            waits_for[graph->successors[i]] = node;
    }
    for (uint32_t steps = graph->node_count - graph->size; steps > 0; steps--)
        start = waits_for[start];
    uint32_t node = start;
    do
        arrput(cycle, node);
    while ((node = waits_for[node]) != start);
    arrfree(waits_for);
    return cycle;
}

static void report_cycle(const struct graph *graph, struct remark **remarks)
{
    uint32_t *backwards = find_cycle(graph);
    int64_t *tasks = NULL;
    size_t smallest = 0;
    for (size_t i = arrlenu(backwards); i-- > 0;) {
        int64_t task = graph_task(graph, backwards[i]);
        if (task < 0)
            continue;
        arrput(tasks, task);
        smallest = task < tasks[smallest] ? arrlenu(tasks) - 1 : smallest;
    }
    size_t count = arrlenu(tasks);
    char *advice = NULL;
    for (size_t i = 0; count && i <= count; i++)
        if (i < SHOWN_CYCLE_TASKS || i + 1 >= count)
            text_printf(&advice, "%" PRId64 "%s", tasks[(smallest + i) % count], i < count ? " -> " : ": ");
        else if (i == SHOWN_CYCLE_TASKS)
            text_add(&advice, "... -> ");
    text_add(&advice, "each waits for the one before, so none can start; remove one of these edges");

    struct remark remark =
        remark_of(DEPV_RULE_CYCLE, graph_batch(graph, backwards[0]),
                  mem_printf("the edges form a cycle of %zu task%s", count, count == 1 ? "" : "s"), advice);
    if (count) {
        remark.first = tasks[smallest];
        remark.second = tasks[(smallest + 1) % count];
    }
    arrput(*remarks, remark);
    arrfree(backwards);
    arrfree(tasks);
}

static void list_predecessors(struct graph *graph)
{
    const uint32_t *starts = graph->successor_starts;
    uint32_t *successors = graph->successors;
    arrfill(graph->predecessor_starts, (size_t)graph->size + 2, 0);
    FOR_EACH (successor, successors)
        if ((*successor = graph->positions[*successor]) != NO_POSITION)
            graph->predecessor_starts[*successor + 2]++;
    counts_to_starts(graph->predecessor_starts, (size_t)graph->size + 2);
    arrresize(graph->predecessors, graph->predecessor_starts[graph->size + 1]);
    for (uint32_t position = 0; position < graph->size; position++)
        for (uint32_t i = starts[graph->nodes[position]]; i < starts[graph->nodes[position] + 1]; i++)
            if (successors[i] != NO_POSITION)
                graph->predecessors[graph->predecessor_starts[successors[i] + 1]++] = position;
}

/* A node goes on with the chain of its stream or, failing that, of its latest predecessor that still ends one. */
static void assign_chains(struct graph *graph)
{
    enum { ENDS_CHAIN, KEPT_FOR_STREAM, CONTINUED };
    uint32_t *states = graph->waiting;
    memset(states, 0, graph->size * sizeof *states);
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->stream_parents[node] != NO_RANK && graph->positions[node] != NO_POSITION)
            states[graph->positions[graph->stream_parents[node]]] = KEPT_FOR_STREAM;

    arrresize(graph->chains, graph->size);
    for (uint32_t position = 0; position < graph->size; position++) {
        uint32_t on_stream = graph->stream_parents[graph->nodes[position]], parent = NO_POSITION;
        if (on_stream != NO_RANK && states[graph->positions[on_stream]] != CONTINUED)
            parent = graph->positions[on_stream];
        else
            FOR_EACH_PREDECESSOR (predecessor, graph, position)
                parent = states[*predecessor] == ENDS_CHAIN ? *predecessor : parent;
        graph->chains[position] = parent == NO_POSITION ? position : graph->chains[parent];
        if (parent != NO_POSITION)
            states[parent] = CONTINUED;
    }
}

void replay(struct graph *graph, struct remark **remarks)
{
    list_successors(graph);
    assign_positions(graph);
    if (graph->size < graph->node_count)
        report_cycle(graph, remarks);
    list_predecessors(graph);
    arrrelease(graph->successors);
    arrrelease(graph->successor_starts);
    assign_chains(graph);
    arrrelease(graph->waiting);
    arrrelease(graph->stream_parents);
}
