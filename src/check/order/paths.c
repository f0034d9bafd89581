#include "check/order/paths.h"

#include "check/order/draft.h"

struct arc {
    uint32_t ends[2];   /* by side */
    uint32_t threshold; /* that it passes through, or NO_RANK */
    uint16_t kind;
    bool is_one_of_several;
};

void paths_place(struct paths *paths, const struct trace *trace, size_t batch)
{
    paths->graph.keeps_links = paths->graph.ignores_signals = true;
    graph_build(&paths->graph, trace, (struct stretch){(uint32_t)batch, 1});
    paths->first_task = (uint32_t)arrlenu(paths->graph.batches->joins.keys);
}

void paths_place_stretch(struct paths *paths, const struct trace *trace, struct stretch stretch)
{
    paths->graph.keeps_links = paths->graph.keeps_counters = true;
    paths->graph.ignores_signals = false;
    graph_build(&paths->graph, trace, stretch);
}

const char *hop_kind(const struct paths *paths, const struct hop *hop)
{
    if (hop->use)
        return hop->use->operation == RENDEZVOUS ? "rendezvous" : hop->use->operation == FLAG_TAKE ? "flag" : "signal";
    return hop->kind == LINK_BATCH ? "barrier" : paths->graph.trace->edge_kinds[hop->kind];
}

static void add_arcs_into(struct paths *paths, uint32_t number)
{
    const struct graph *graph = &paths->graph;
    const struct draft *draft = graph->draft;
    const struct threshold *threshold = &draft->thresholds[number];
    const struct counter *counter = &draft->counters[threshold->counter];
    struct arc arc = {{0, draft->first_threshold + number}, NO_RANK, LINK_SIGNAL, false};
    if (threshold_position(graph, number) >= graph->first_stuck)
        return;
    FOR_EACH_PREDECESSOR (predecessor, graph, threshold_position(graph, number)) {
        arc.ends[BEFORE] = graph->nodes[*predecessor];
        arrput(paths->arcs[BEFORE], arc);
    }
    arc.is_one_of_several = true;
    uint32_t first = number > counter->first_threshold ? threshold[-1].end_update : counter->first_update;
    for (uint32_t i = first; threshold->is_open && i < threshold->end_update; i++) {
        arc.ends[BEFORE] = graph->nodes[draft->updates[i].at];
        arrput(paths->arcs[BEFORE], arc);
    }
}

static void add_arcs(struct paths *paths)
{
    const struct draft *draft = paths->graph.draft;
    arrclear(paths->arcs[BEFORE]);
    FOR_EACH (link, draft->links) {
        uint32_t from = NODE_OF(link->from);
        if (!only_places(&paths->graph, from, link->to))
            arrput(paths->arcs[BEFORE],
                   ((struct arc){{from, link->to},
                                 from < draft->first_threshold ? NO_RANK : from - draft->first_threshold,
                                 draft->link_kinds[link - draft->links]}));
    }
    for (uint32_t number = 0; number < arrlenu(draft->thresholds); number++)
        add_arcs_into(paths, number);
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
        for (uint32_t i = starts[node]; !paths->are_tasks[node] && i < starts[node + 1]; i++) {
            uint32_t next = arcs[i].ends[side];
            if (paths->are_tasks[next] || starts[next + 1] - starts[next] != 1)
                continue;
            struct arc farther = arcs[starts[next]];
            arcs[i].ends[side] = farther.ends[side];
            arcs[i].kind = telling_kind(arcs[i].kind, farther.kind);
            arcs[i].threshold = LESSER(arcs[i].threshold, farther.threshold);
            arcs[i].is_one_of_several |= farther.is_one_of_several;
        }
    }
}

void paths_link(struct paths *paths)
{
    arrresize(paths->are_tasks, paths->graph.node_count);
    for (uint32_t node = 0; node < paths->graph.node_count; node++)
        paths->are_tasks[node] = graph_is_task(&paths->graph, node);
    add_arcs(paths);
    /* After the third pass every node's neighbours ascend, however the rows were sorted. */
    list_arcs(paths, AFTER);
    list_arcs(paths, BEFORE);
    list_arcs(paths, AFTER);
    for (enum side side = BEFORE; side <= AFTER; side++)
        skip_lone_joins(paths, side);
    arrfill(paths->visits, paths->graph.node_count, 0);
    paths->visit = 0;
}

/* Lists the tasks next to `node` that this visit has not seen. False if there are more than `most`. */
static bool spread(struct paths *paths, uint32_t node, enum side side, size_t most)
{
    arrclear(paths->hops);
    arrclear(paths->joins);
    arrput(paths->joins, ((struct hop){node, KIND_STREAM}));
    for (size_t next = 0; next < arrlenu(paths->joins); next++) {
        struct hop from = paths->joins[next];
        for (uint32_t i = paths->starts[side][from.node]; i < paths->starts[side][from.node + 1]; i++) {
            const struct arc *arc = &paths->arcs[side][i];
            struct hop hop = {arc->ends[side], telling_kind(from.kind, arc->kind), next > 0,
                              from.is_one_of_several || arc->is_one_of_several, from.use};
            if (paths->visits[hop.node] == paths->visit || (hop.is_one_of_several && !paths->takes_any_update))
                continue;
            if (!hop.use && arc->threshold != NO_RANK)
                hop.use = use_at(&paths->graph, paths->graph.draft->thresholds[arc->threshold].use);
            paths->visits[hop.node] = paths->visit;
            if (!paths->are_tasks[hop.node])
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
    return graph->positions[node] >= graph->first_stuck ? NO_POSITION : graph->chains[graph->positions[node]];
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
    arrput(queue, ((struct reached){{from}, 0}));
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
