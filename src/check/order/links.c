/* Numbers the nodes of a stretch's batches, and links them by their edges and by the order of the batches. */
#include "check/order/draft.h"

void add_link(struct graph *graph, uint32_t marked_from, uint32_t to, unsigned kind)
{
    arrput(graph->draft->links, ((struct link){marked_from, to}));
    if (graph->keeps_links)
        arrput(graph->draft->link_kinds, (uint16_t)kind);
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

/* Most tasks have rows in several tables, and looking one up costs less than sorting it in again. */
#define ADD_TASKS(type, table)                               \
    do {                                                     \
        size_t known = arrlenu(tasks->keys);                 \
        FOR_EACH_ROW (const type, row, &trace->table, batch) \
            if (key_index_rank(tasks, row->task) == NO_RANK) \
                key_index_add(tasks, row->task);             \
        if (arrlenu(tasks->keys) > known)                    \
            key_index_seal(tasks);                           \
    } while (0)

static void collect_nodes(const struct trace *trace, size_t batch, struct batch_nodes *nodes)
{
    struct key_index *tasks = &nodes->tasks;
    key_index_clear(&nodes->joins);
    key_index_clear(tasks);
    tasks->low_bits = trace->op_bits;
    if (trace->lists_tasks) {
        FOR_EACH_ROW (const struct task, task, &trace->tasks, batch)
            key_index_add(tasks, task->id);
        key_index_seal(tasks);
        return;
    }
    ADD_TASKS(struct launch, launches);
    ADD_TASKS(struct access, memory);
    ADD_TASKS(struct access, cells);
    ADD_TASKS(struct lifetime_event, lifetime_events);
    ADD_TASKS(struct signal_use, signal_uses);
    ADD_TASKS(struct exclusion, exclusions);
    add_joins(nodes, table_rows(&trace->edges, batch), table_count(&trace->edges, batch));
    add_joins(nodes, trace->shared_edges, arrlenu(trace->shared_edges));
    key_index_seal(&nodes->joins);
}

/* False if an edge names a task that is not a node yet. It then is one, once the tasks are sealed again. */
static bool link_edges(struct graph *graph, size_t batch, const struct edge *edges, size_t count)
{
    struct key_index *tasks = &graph->batches[batch - graph->stretch.first_batch].tasks;
    bool complete = true;
    for (const struct edge *edge = edges; count-- > 0; edge++) {
        uint32_t from = graph_node(graph, batch, edge->from), to = graph_node(graph, batch, edge->to);
        if (from != NO_RANK && to != NO_RANK) {
            uint32_t marks = (edge->kind == KIND_STREAM ? ON_ONE_STREAM : 0) | (edge->uncertain ? UNCERTAIN : 0);
            add_link(graph, from | marks, to, edge->kind);
        } else if (graph->trace->lists_tasks) {
            arrput(graph->dangling_edges, ((struct dangling_edge){(uint32_t)batch, *edge}));
        } else {
            complete = false;
            if (from == NO_RANK)
                key_index_add(tasks, (uint64_t)edge->from);
            if (to == NO_RANK)
                key_index_add(tasks, (uint64_t)edge->to);
        }
    }
    return complete;
}

static void add_batch(struct graph *graph, size_t batch)
{
    const struct trace *trace = graph->trace;
    struct draft *draft = graph->draft;
    struct batch_nodes *nodes = &graph->batches[batch - graph->stretch.first_batch];
    nodes->first = graph->node_count;
    collect_nodes(trace, batch, nodes);
    for (size_t links_before = arrlenu(draft->links);; key_index_seal(&nodes->tasks)) {
        arrtruncate(draft->links, links_before);
        arrtruncate(draft->link_kinds, links_before);
        bool complete = link_edges(graph, batch, table_rows(&trace->edges, batch), table_count(&trace->edges, batch));
        if (link_edges(graph, batch, trace->shared_edges, arrlenu(trace->shared_edges)) && complete)
            break;
    }
    graph->task_count += (uint32_t)arrlenu(nodes->tasks.keys);
    graph->node_count += (uint32_t)(arrlenu(nodes->joins.keys) + arrlenu(nodes->tasks.keys));
    if (graph->node_count >= MAX_NODES || arrlenu(draft->links) > INT32_MAX)
        fail("a batch is past the limit of %d tasks or %d edges", MAX_NODES, INT32_MAX);
}

/* The barriers that a batch follows, marked as links are, and the one that ends it. Any may be NO_RANK. */
struct barriers {
    uint32_t before[2], after;
};

/* Only a batch's first and last nodes need links. Counting ascending links alone leaves some of every cycle. */
static void link_barriers(struct graph *graph, uint32_t first_node, size_t first_link, struct barriers barriers)
{
    enum { FOLLOWS = 1, LEADS = 2 };
    struct draft *draft = graph->draft;
    uint32_t count = graph->node_count - first_node;
    arrfill(draft->chain_states, count, 0);
    uint8_t *states = draft->chain_states;
    for (size_t i = first_link; i < arrlenu(draft->links); i++) {
        struct link link = draft->links[i];
        if (!(link.from & UNCERTAIN) && NODE_OF(link.from) < link.to) {
            states[NODE_OF(link.from) - first_node] |= LEADS;
            states[link.to - first_node] |= FOLLOWS;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_barrier = first_node + i == barriers.after;
        for (size_t side = 0; side < COUNT_OF(barriers.before); side++)
            if (barriers.before[side] != NO_RANK && !(states[i] & FOLLOWS))
                add_link(graph, barriers.before[side], first_node + i, LINK_BATCH);
        if (barriers.after != NO_RANK && !is_barrier && !(states[i] & LEADS))
            add_link(graph, first_node + i, barriers.after, LINK_BATCH);
    }
}

void link_batches(struct graph *graph)
{
    const struct trace *trace = graph->trace;
    const struct batch *batches = trace->batches + graph->stretch.first_batch;
    uint32_t count = graph->stretch.batch_count, previous = NO_RANK;
    struct lane {
        uint32_t last_batch, barrier;
    } *lanes = NULL;
    for (uint32_t i = 0; count > 1 && i < count; i++) {
        while (arrlenu(lanes) <= batches[i].lane)
            arrput(lanes, ((struct lane){0, NO_RANK}));
        lanes[batches[i].lane].last_batch = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        size_t first_link = arrlenu(graph->draft->links);
        add_batch(graph, graph->stretch.first_batch + i);
        if (!lanes)
            break;
        struct lane *lane = &lanes[batches[i].lane];
        bool is_followed = i < lane->last_batch || (i + 1 < count && batches[i + 1].may_follow_previous);
        bool may_follow = batches[i].may_follow_previous && previous != NO_RANK && previous != lane->barrier;
        struct barriers barriers = {{lane->barrier, may_follow ? previous | UNCERTAIN : NO_RANK},
                                    is_followed ? graph->node_count++ : NO_RANK};
        if (is_followed || may_follow || lane->barrier != NO_RANK)
            link_barriers(graph, graph->batches[i].first, first_link, barriers);
        previous = lane->barrier = barriers.after;
    }
    arrfree(lanes);
}

void list_needs(struct graph *graph, const struct link *links)
{
    struct draft *draft = graph->draft;
    arrfill(draft->need_starts, (size_t)graph->node_count + 2, 0);
    arrresize(draft->needs, arrlenu(links));
    uint32_t *starts = draft->need_starts, marks = 0;
    bool ascend = true;
    FOR_EACH (link, links) {
        starts[link->to + 2]++;
        marks |= link->from;
        ascend &= NODE_OF(link->from) < link->to;
    }
    counts_to_starts(starts, (size_t)graph->node_count + 2);
    FOR_EACH (link, links)
        draft->needs[starts[link->to + 1]++] = link->from;
    draft->links_ascend = ascend;
    graph->has_uncertain_edges = marks & UNCERTAIN;
}
