/* Turns the uses of signals, flags and rendezvous into counters, and links each task to the thresholds it waits for. */
#include "check/order/draft.h"

/* A use, and the node that makes it. */
struct placed_use {
    uint32_t row, node;
};

struct sorter {
    struct graph *graph;
    uint32_t *helpers; /* by node: the start of a task of a rendezvous, or 0; NULL if there is no rendezvous */
    struct keyed *waits;
};

static uint32_t start_of(const struct sorter *sorter, uint32_t node)
{
    return sorter->helpers && sorter->helpers[node] ? sorter->helpers[node] : node;
}

static uint32_t end_of(const struct sorter *sorter, uint32_t node)
{
    return sorter->helpers && sorter->helpers[node] ? sorter->helpers[node] + 1 : node;
}

static void add_member(struct sorter *sorter, uint32_t node)
{
    struct graph *graph = sorter->graph;
    if (!sorter->helpers)
        sorter->helpers = NEW_ZEROED(uint32_t, graph->draft->first_helper);
    if (sorter->helpers[node])
        return;
    sorter->helpers[node] = graph->node_count;
    graph->node_count += 2;
    arrput(graph->draft->members, node);
}

static void split_members(const struct sorter *sorter)
{
    struct graph *graph = sorter->graph;
    FOR_EACH (link, graph->draft->links) {
        uint32_t from = NODE_OF(link->from);
        *link = (struct link){link->from - from + end_of(sorter, from), start_of(sorter, link->to)};
    }
    FOR_EACH (member, graph->draft->members) {
        add_link(graph, start_of(sorter, *member) | ON_ONE_STREAM, *member, KIND_STREAM);
        add_link(graph, *member | ON_ONE_STREAM, end_of(sorter, *member), KIND_STREAM);
    }
}

/* Returns the stretch's uses by object, and in `starts` where each object's begin. */
static struct placed_use *sort_uses(struct sorter *sorter, uint32_t *starts)
{
    const struct graph *graph = sorter->graph;
    const struct table *table = &graph->trace->signal_uses;
    size_t first = graph->stretch.first_batch, end = first + graph->stretch.batch_count;
    uint32_t row = (uint32_t)table_start(table, first), end_row = (uint32_t)table_start(table, end);
    for (uint32_t i = row; i < end_row; i++)
        starts[use_at(graph, i)->object + 2]++;
    counts_to_starts(starts, arrlenu(graph->trace->sync_objects) + 2);
    struct placed_use *uses = NEW_ARRAY(struct placed_use, end_row - row);
    for (size_t batch = first; batch < end; batch++)
        FOR_EACH_ROW (const struct signal_use, use, table, batch) {
            uint32_t node = graph_node(graph, batch, (int64_t)use->task);
            uses[starts[use->object + 1]++] = (struct placed_use){row++, node};
            if (use->operation == RENDEZVOUS)
                add_member(sorter, node);
        }
    return uses;
}

static void add_counter(struct sorter *sorter, const struct placed_use *uses, const struct placed_use *end)
{
    struct graph *graph = sorter->graph;
    struct draft *draft = graph->draft;
    struct counter counter = {(uint32_t)arrlenu(draft->updates), (uint32_t)arrlenu(draft->thresholds)};
    uint32_t number = (uint32_t)arrlenu(draft->counters);
    arrclear(sorter->waits);
    for (; uses < end; uses++) {
        const struct signal_use *use = use_at(graph, uses->row);
        bool meets = use->operation == RENDEZVOUS, waits = use->operation == SIGNAL_WAIT || use->operation == FLAG_TAKE;
        uint32_t start = start_of(sorter, uses->node), finish = end_of(sorter, uses->node);
        if ((meets || waits) && amount_of(use, true))
            arrput(sorter->waits, ((struct keyed){amount_of(use, true), uses->row, meets ? finish : start}));
        if (!waits && amount_of(use, false))
            arrput(draft->updates, ((struct update){meets ? start : finish, number, uses->row}));
    }
    if (!arrlenu(sorter->waits)) {
        arrtruncate(draft->updates, counter.first_update);
        return;
    }
    arrput(draft->counters, counter);
    sort_keyed(sorter->waits, arrlenu(sorter->waits));
    FOR_EACH (wait, sorter->waits) {
        if (wait == sorter->waits || wait[-1].key != wait->key) {
            arrput(draft->thresholds, ((struct threshold){.counter = number, .use = wait->index}));
            graph->node_count++;
        }
        add_link(graph, graph->node_count - 1, wait->extra, LINK_SIGNAL);
        if (is_end(draft, wait->extra))
            add_link(graph, graph->node_count - 1, owner_of(draft, wait->extra), LINK_SIGNAL);
    }
}

static uint64_t turn_of(const void *record, const void *graph)
{
    return use_at(graph, ((const struct placed_use *)record)->row)->value;
}

static void add_flag(struct sorter *sorter, struct placed_use *uses, const struct placed_use *end)
{
    sort_records(uses, (size_t)(end - uses), sizeof *uses, turn_of, sorter->graph);
    for (struct placed_use *next = uses; uses < end; uses = next) {
        while (next < end && turn_of(next, sorter->graph) == turn_of(uses, sorter->graph))
            next++;
        add_counter(sorter, uses, next);
    }
}

void link_signals(struct graph *graph)
{
    const struct trace *trace = graph->trace;
    struct draft *draft = graph->draft;
    draft->first_helper = draft->first_threshold = graph->node_count;
    if (!trace->signal_uses.row_count || graph->ignores_signals)
        return;
    struct sorter sorter = {graph};
    size_t object_count = arrlenu(trace->sync_objects);
    uint32_t *starts = NEW_ZEROED(uint32_t, object_count + 2);
    struct placed_use *uses = sort_uses(&sorter, starts);
    if (sorter.helpers)
        split_members(&sorter);
    draft->first_threshold = graph->node_count;
    for (size_t object = 0; object < object_count; object++)
        if (trace->sync_objects[object].kind == SYNC_FLAG)
            add_flag(&sorter, uses + starts[object], uses + starts[object + 1]);
        else
            add_counter(&sorter, uses + starts[object], uses + starts[object + 1]);
    arrput(draft->counters,
           ((struct counter){(uint32_t)arrlenu(draft->updates), (uint32_t)arrlenu(draft->thresholds)}));
    if (graph->node_count >= MAX_NODES || trace->signal_uses.row_count >= MAX_NODES)
        fail("the trace is past the limit of %d tasks and signal operations", MAX_NODES);
    mem_free(starts);
    mem_free(uses);
    mem_free(sorter.helpers);
    arrfree(sorter.waits);
}

static uint64_t position_of_update(const void *record, const void *context)
{
    (void)context;
    return ((const struct update *)record)->at;
}

void order_updates(struct graph *graph)
{
    struct draft *draft = graph->draft;
    FOR_EACH_COUNTER (counter, draft) {
        struct update *updates = draft->updates;
        uint32_t first = counter->first_update, end = counter[1].first_update;
        bool ascend = true;
        for (uint32_t i = first; i < end; i++) {
            updates[i].at = graph->positions[updates[i].at];
            ascend &= i == first || updates[i - 1].at <= updates[i].at;
        }
        if (!ascend)
            sort_records(updates + first, end - first, sizeof *updates, position_of_update, NULL);
        for (uint32_t i = counter->first_threshold; i < counter[1].first_threshold; i++) {
            while (first < end && updates[first].at < threshold_position(graph, i))
                first++;
            draft->thresholds[i].end_update = first;
        }
    }
}
