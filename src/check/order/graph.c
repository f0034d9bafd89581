/* Numbers the nodes of a stretch and links them. */
#include "check/order/graph.h"

#include "check/order/replay.h"

#include <inttypes.h>

static uint64_t join_key(int64_t id)
{
    return (uint64_t)(id - MIN_TASK_ID);
}

uint32_t graph_node(const struct graph *graph, size_t batch, int64_t task)
{
    const struct batch_nodes *nodes = &graph->batches[batch - graph->stretch.first_batch];
    uint32_t rank =
        task < 0 ? key_index_rank(&nodes->joins, join_key(task)) : key_index_rank(&nodes->tasks, (uint64_t)task);
    return rank == NO_RANK ? NO_RANK : nodes->first + rank + (task < 0 ? 0 : (uint32_t)arrlenu(nodes->joins.keys));
}

uint32_t graph_batch(const struct graph *graph, uint32_t node)
{
    uint32_t low = 0;
    for (uint32_t high = graph->stretch.batch_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(graph->batches[middle].first <= node ? &low : &high) = middle;
    }
    return graph->stretch.first_batch + low;
}

int64_t graph_task(const struct graph *graph, uint32_t node)
{
    const struct batch_nodes *nodes = &graph->batches[graph_batch(graph, node) - graph->stretch.first_batch];
    size_t rank = node - nodes->first, joins = arrlenu(nodes->joins.keys);
    if (rank < joins)
        return (int64_t)nodes->joins.keys[rank] + MIN_TASK_ID;
    return rank - joins < arrlenu(nodes->tasks.keys) ? (int64_t)nodes->tasks.keys[rank - joins] : NO_TASK;
}

static void add_joins(struct batch_nodes *nodes, const struct edge *edges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (edges[i].from < 0)
            key_index_add(&nodes->joins, join_key(edges[i].from));
        if (edges[i].to < 0)
            key_index_add(&nodes->joins, join_key(edges[i].to));
    }
}

static void collect_nodes(const struct trace *trace, size_t batch, struct batch_nodes *nodes)
{
    key_index_clear(&nodes->joins);
    key_index_clear(&nodes->tasks);
    nodes->tasks.low_bits = trace->op_bits;
    FOR_EACH_ROW (const struct task, task, &trace->tasks, batch)
        key_index_add(&nodes->tasks, task->id);
    if (!trace->lists_tasks) {
        FOR_EACH_ROW (const struct access, access, &trace->cells, batch)
            key_index_add(&nodes->tasks, access->task);
        FOR_EACH_ROW (const struct access, access, &trace->memory, batch)
            key_index_add(&nodes->tasks, access->task);
        FOR_EACH_ROW (const struct launch, launch, &trace->launches, batch)
            key_index_add(&nodes->tasks, launch->task);
        add_joins(nodes, table_rows(&trace->edges, batch), table_count(&trace->edges, batch));
        add_joins(nodes, trace->shared_edges, arrlenu(trace->shared_edges));
    }
    key_index_seal(&nodes->joins);
    key_index_seal(&nodes->tasks);
}

static void report_dangling(size_t batch, const struct edge *edge, struct remark **remarks)
{
    struct remark remark = remark_of(
        DEPV_RULE_DANGLING_EDGE, (uint32_t)batch,
        mem_printf("a successor in %s, %" PRId64 ", is no task of the batch", dv_topo_file.name, (int64_t)edge->to),
        "the runtime stitched an edge to a task that it never made, so the task that was meant may not wait");
    remark.first = edge->from;
    remark.second = edge->to;
    arrput(*remarks, remark);
}

/* False if an edge names a task that is not a node yet. It then is one, once the tasks are sealed again. */
static bool link_edges(struct graph *graph, size_t batch, const struct edge *edges, size_t count,
                       struct remark **remarks)
{
    struct key_index *tasks = &graph->batches[batch - graph->stretch.first_batch].tasks;
    bool complete = true;
    arrsetcap(graph->links, arrlenu(graph->links) + count);
    for (const struct edge *edge = edges; count-- > 0; edge++) {
        struct link link = {graph_node(graph, batch, edge->from), graph_node(graph, batch, edge->to)};
        if (link.from != NO_RANK && link.to != NO_RANK) {
            link.from |= edge->kind == KIND_STREAM ? ON_ONE_STREAM : 0;
            arrput(graph->links, link);
        } else if (graph->trace->lists_tasks) {
            report_dangling(batch, edge, remarks);
        } else {
            complete = false;
            if (link.from == NO_RANK)
                key_index_add(tasks, (uint64_t)edge->from);
            if (link.to == NO_RANK)
                key_index_add(tasks, (uint64_t)edge->to);
        }
    }
    return complete;
}

static void add_batch(struct graph *graph, size_t batch, struct remark **remarks)
{
    const struct trace *trace = graph->trace;
    struct batch_nodes *nodes = &graph->batches[batch - graph->stretch.first_batch];
    nodes->first = graph->node_count;
    collect_nodes(trace, batch, nodes);
    for (size_t links_before = arrlenu(graph->links);; key_index_seal(&nodes->tasks)) {
        arrresize(graph->links, links_before);
        bool complete =
            link_edges(graph, batch, table_rows(&trace->edges, batch), table_count(&trace->edges, batch), remarks);
        if (link_edges(graph, batch, trace->shared_edges, arrlenu(trace->shared_edges), remarks) && complete)
            break;
    }
    graph->task_count += (uint32_t)arrlenu(nodes->tasks.keys);
    graph->node_count += (uint32_t)(arrlenu(nodes->joins.keys) + arrlenu(nodes->tasks.keys));
    if (graph->node_count >= MAX_NODES || arrlenu(graph->links) > INT32_MAX)
        fail("a batch is past the limit of %d tasks or %d edges", MAX_NODES, INT32_MAX);
}

static void add_barrier(struct graph *graph, uint32_t first_node, uint32_t *lane_barrier)
{
    uint32_t barrier = graph->node_count++;
    for (uint32_t node = first_node; node < barrier; node++) {
        if (*lane_barrier != NO_RANK)
            arrput(graph->links, ((struct link){*lane_barrier, node}));
        arrput(graph->links, ((struct link){node, barrier}));
    }
    *lane_barrier = barrier;
}

void graph_build(struct graph *graph, const struct trace *trace, struct stretch stretch, struct remark **remarks)
{
    graph->trace = trace;
    graph->stretch = stretch;
    graph->node_count = graph->task_count = 0;
    while (arrlenu(graph->batches) < stretch.batch_count)
        arrput(graph->batches, (struct batch_nodes){0});

    uint32_t *lane_barriers = NULL;
    for (uint32_t i = 0; i < stretch.batch_count; i++) {
        add_batch(graph, stretch.first_batch + i, remarks);
        uint32_t lane = trace->batches[stretch.first_batch + i].lane;
        while (stretch.batch_count > 1 && arrlenu(lane_barriers) <= lane)
            arrput(lane_barriers, NO_RANK);
        if (lane_barriers)
            add_barrier(graph, graph->batches[i].first, &lane_barriers[lane]);
    }
    arrfree(lane_barriers);
    replay(graph, remarks);
}

void graph_forget_ids(struct graph *graph)
{
    key_index_clear(&graph->batches[0].joins);
    key_index_clear(&graph->batches[0].tasks);
    arrrelease(graph->positions);
    arrrelease(graph->nodes);
}

void graph_release(struct graph *graph)
{
    FOR_EACH (nodes, graph->batches) {
        key_index_free(&nodes->joins);
        key_index_free(&nodes->tasks);
    }
    arrfree(graph->positions);
    arrfree(graph->nodes);
    arrfree(graph->predecessor_starts);
    arrfree(graph->predecessors);
    arrfree(graph->chains);
}
