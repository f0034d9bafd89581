#include "check/order/paths.h"

struct arc {
    uint32_t ends[2]; /* by side */
    uint16_t kind;
};

void paths_place(struct paths *paths, const struct trace *trace, size_t batch)
{
    graph_build(&paths->graph, trace, (struct stretch){(uint32_t)batch, 1});
    paths->first_task = (uint32_t)arrlenu(paths->graph.batches->joins.keys);
}

static void add_arcs(struct paths *paths, const struct edge *edges, size_t count)
{
    const struct graph *graph = &paths->graph;
    for (const struct edge *edge = edges; count-- > 0; edge++) {
        struct arc arc = {{graph_node(graph, graph->stretch.first_batch, edge->from),
                           graph_node(graph, graph->stretch.first_batch, edge->to)},
                          (uint16_t)edge->kind};
        if (arc.ends[BEFORE] != NO_RANK && arc.ends[AFTER] != NO_RANK)
            arrput(paths->arcs[BEFORE], arc);
    }
}

/* Sorts the other side's arcs, stably, by the node from which they lead to `side`. */
static void list_arcs(struct paths *paths, enum side side)
{
    size_t count = paths->graph.node_count;
    arrfill(paths->starts[side], count + 1, 0);
    arrresize(paths->arcs[side], arrlenu(paths->arcs[!side]));
    uint32_t *ends = paths->starts[side];
    FOR_EACH (arc, paths->arcs[!side])
        ends[arc->ends[!side]]++;
    for (size_t node = 0; node < count; node++)
        ends[node + 1] += ends[node];
    for (size_t i = arrlenu(paths->arcs[side]); i-- > 0;)
        paths->arcs[side][--ends[paths->arcs[!side][i].ends[!side]]] = paths->arcs[!side][i];
}

/* Of the edges on the way through join points, the first that is not mere stream order says the most. */
static uint16_t telling_kind(uint16_t nearer, uint16_t farther)
{
    return nearer == KIND_STREAM ? farther : nearer;
}

/* A sync of n streams is a chain of n join points, which each of n tasks would otherwise walk to its end. */
static void skip_lone_joins(struct paths *paths, enum side side)
{
    const struct graph *graph = &paths->graph;
    const uint32_t *starts = paths->starts[side];
    struct arc *arcs = paths->arcs[side];
    for (uint32_t step = 0; step < graph->size; step++) {
        uint32_t node = graph->nodes[side == BEFORE ? step : graph->size - 1 - step];
        for (uint32_t i = starts[node]; node < paths->first_task && i < starts[node + 1]; i++) {
            uint32_t next = arcs[i].ends[side];
            if (next < paths->first_task && starts[next + 1] - starts[next] == 1) {
                arcs[i].ends[side] = arcs[starts[next]].ends[side];
                arcs[i].kind = telling_kind(arcs[i].kind, arcs[starts[next]].kind);
            }
        }
    }
}

void paths_link(struct paths *paths)
{
    const struct trace *trace = paths->graph.trace;
    size_t batch = paths->graph.stretch.first_batch;
    arrclear(paths->arcs[BEFORE]);
    add_arcs(paths, table_rows(&trace->edges, batch), table_count(&trace->edges, batch));
    add_arcs(paths, trace->shared_edges, arrlenu(trace->shared_edges));
    /* After the third pass every node's neighbours ascend, however the rows were sorted. */
    list_arcs(paths, AFTER);
    list_arcs(paths, BEFORE);
    list_arcs(paths, AFTER);
    for (enum side side = BEFORE; paths->first_task > 0 && side <= AFTER; side++)
        skip_lone_joins(paths, side);
    arrfill(paths->visits, paths->graph.node_count, 0);
    paths->visit = 0;
}

/* Lists the tasks next to `node` that this visit has not seen. False if there are more than `most`. */
static bool spread(struct paths *paths, uint32_t node, enum side side, size_t most)
{
    arrclear(paths->hops);
    arrclear(paths->joins);
    arrput(paths->joins, ((struct hop){node, KIND_STREAM, false}));
    for (size_t next = 0; next < arrlenu(paths->joins); next++) {
        struct hop from = paths->joins[next];
        for (uint32_t i = paths->starts[side][from.node]; i < paths->starts[side][from.node + 1]; i++) {
            const struct arc *arc = &paths->arcs[side][i];
            struct hop hop = {arc->ends[side], telling_kind(from.kind, arc->kind), next > 0};
            if (paths->visits[hop.node] == paths->visit)
                continue;
            paths->visits[hop.node] = paths->visit;
            if (hop.node < paths->first_task)
                arrput(paths->joins, hop);
            else if (arrlenu(paths->hops) < most)
                arrput(paths->hops, hop);
            else
                return false;
        }
    }
    return true;
}

struct chain_order {
    const struct graph *graph;
    enum side side;
};

static uint32_t chain_of(const struct graph *graph, uint32_t node)
{
    return graph->positions[node] == NO_POSITION ? NO_POSITION : graph->chains[graph->positions[node]];
}

static uint64_t nearest_on_chain_first(const void *record, const void *context)
{
    const struct chain_order *order = context;
    uint32_t node = ((const struct hop *)record)->node, position = order->graph->positions[node];
    return (uint64_t)chain_of(order->graph, node) << 32 | (order->side == AFTER ? position : ~position);
}

static void drop_implied_hops(struct paths *paths, enum side side)
{
    sort_records(paths->hops, arrlenu(paths->hops), sizeof *paths->hops, nearest_on_chain_first,
                 &(struct chain_order){&paths->graph, side});
    size_t kept = 0;
    FOR_EACH (hop, paths->hops) {
        uint32_t chain = chain_of(&paths->graph, hop->node);
        if (!hop->passes_join || !kept || chain == NO_POSITION ||
            chain != chain_of(&paths->graph, paths->hops[kept - 1].node))
            paths->hops[kept++] = *hop;
    }
    arrresize(paths->hops, kept);
}

const struct hop *neighbours_of(struct paths *paths, uint32_t node, enum side side, size_t most)
{
    paths->visit++;
    paths->is_cut = !spread(paths, node, side, most);
    if (arrlenu(paths->joins) > 1)
        drop_implied_hops(paths, side);
    return paths->hops;
}

size_t most_neighbours_in_walk(const struct paths *paths, uint32_t node)
{
    enum { IN_ALL = 1 << 26, FOR_EACH_TASK = 256 };
    return paths->starts[AFTER][node + 1] - paths->starts[AFTER][node] +
           GREATER(FOR_EACH_TASK, IN_ALL / paths->graph.node_count);
}

struct hop *shortest_path(struct paths *paths, uint32_t from, uint32_t to)
{
    struct reached {
        struct hop hop;
        uint32_t parent;
    } *queue = NULL;
    paths->visits[from] = ++paths->visit;
    arrput(queue, ((struct reached){{from, 0, false}, 0}));
    uint32_t at = 0;
    for (; at < arrlenu(queue) && queue[at].hop.node != to; at++) {
        spread(paths, queue[at].hop.node, AFTER, SIZE_MAX);
        FOR_EACH (hop, paths->hops)
            arrput(queue, ((struct reached){*hop, at}));
    }

    struct hop *path = NULL;
    if (at < arrlenu(queue)) {
        size_t length = 0;
        for (uint32_t step = at; step > 0; step = queue[step].parent)
            length++;
        arrresize(path, length);
        for (uint32_t step = at; step > 0; step = queue[step].parent)
            path[--length] = queue[step].hop;
    }
    arrfree(queue);
    return path;
}
