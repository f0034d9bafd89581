/* Lists each position's predecessors, and covers the graph with chains. */
#include "check/order/draft.h"

/* A threshold follows the one below it, and unless it is open, the updates that met it in the replay: of raises the
 * last, and of adds all that no lower threshold follows. */
static uint32_t *follow_updates(const struct graph *graph, uint32_t number, uint32_t *next)
{
    const struct draft *draft = graph->draft;
    const struct threshold *threshold = &draft->thresholds[number];
    const struct counter *counter = &draft->counters[threshold->counter];
    if (number > counter->first_threshold)
        *next++ = threshold_position(graph, number - 1);
    if (threshold->is_open)
        return next;
    while (number > counter->first_threshold && draft->thresholds[number - 1].is_open)
        number--;
    uint32_t first =
        number > counter->first_threshold ? draft->thresholds[number - 1].end_update : counter->first_update;
    for (uint32_t i = first; i < threshold->end_update; i++)
        if (i + 1 == threshold->end_update || use_at(graph, draft->updates[i].use)->operation != SIGNAL_RAISE)
            *next++ = draft->updates[i].at;
    return next;
}

/* A threshold comes right after its update, and must not take the chain from a task that has a link from there. */
enum { ENDS_CHAIN, KEPT_FOR_LINKS, KEPT_FOR_STREAM, CONTINUED };

/* A join point that only leads from one task of a stream to the next need not be a chain of its own. */
static void adopt_join(struct graph *graph, uint32_t position, uint32_t parent, uint32_t *heads)
{
    uint8_t *states = graph->draft->chain_states;
    uint32_t latest = graph->predecessors[graph->predecessor_starts[position + 1] - 1];
    if (latest > parent && states[latest] <= KEPT_FOR_LINKS && heads[latest] == latest &&
        graph_edge(graph, parent, latest) != NO_RANK) {
        heads[latest] = heads[parent];
        states[latest] = CONTINUED;
    }
}

/* A node goes on with the chain of its stream or, failing that, of its latest predecessor that still ends one.
 * graph.chains holds first each position's predecessor on its stream, then its chain's head, and last its number. */
static void assign_chains(struct graph *graph)
{
    uint8_t *states = graph->draft->chain_states;
    uint32_t *chains = graph->chains;
    for (uint32_t position = 0; position < graph->size; position++) {
        uint32_t parent = chains[position];
        if (parent != NO_POSITION && states[parent] != CONTINUED) {
            adopt_join(graph, position, parent, chains);
        } else {
            parent = NO_POSITION;
            uint8_t most = graph->nodes[position] < graph->draft->first_threshold ? KEPT_FOR_LINKS : ENDS_CHAIN;
            FOR_EACH_PREDECESSOR (predecessor, graph, position)
                parent = states[*predecessor] <= most ? *predecessor : parent;
        }
        chains[position] = parent == NO_POSITION ? position : chains[parent];
        if (parent != NO_POSITION)
            states[parent] = CONTINUED;
    }
    graph->chain_count = 0;
    for (uint32_t position = 0; position < graph->size; position++)
        chains[position] = chains[position] == position ? graph->chain_count++ : chains[chains[position]];
}

void list_predecessors(struct graph *graph, bool with_uncertain)
{
    struct draft *draft = graph->draft;
    arrresize(graph->predecessor_starts, (size_t)graph->size + 1);
    arrresize(graph->predecessors, arrlenu(draft->needs) + arrlenu(draft->updates) + arrlenu(draft->thresholds));
    arrresize(graph->chains, graph->size);
    arrfill(draft->chain_states, graph->size, ENDS_CHAIN);
    uint32_t *next = graph->predecessors, left_out = with_uncertain ? 0 : UNCERTAIN;
    graph->predecessor_starts[0] = 0;
    for (uint32_t position = 0; position < graph->size; position++) {
        uint32_t node = graph->nodes[position], *first = next, on_stream = NO_POSITION;
        for (uint32_t i = draft->need_starts[node]; i < draft->need_starts[node + 1]; i++) {
            uint32_t need = draft->needs[i];
            if (need & left_out || only_places(graph, NODE_OF(need), node))
                continue;
            *next = graph->positions[NODE_OF(need)];
            if (need & ON_ONE_STREAM && (on_stream == NO_POSITION || *next > on_stream))
                on_stream = *next;
            draft->chain_states[*next] = GREATER(draft->chain_states[*next], KEPT_FOR_LINKS);
            next++;
        }
        if (node >= draft->first_threshold && position < graph->first_stuck)
            next = follow_updates(graph, node - draft->first_threshold, next);
        sort_numbers(first, (size_t)(next - first));
        graph->predecessor_starts[position + 1] = (uint32_t)(next - graph->predecessors);
        graph->chains[position] = on_stream;
        if (on_stream != NO_POSITION)
            draft->chain_states[on_stream] = KEPT_FOR_STREAM;
    }
    arrtruncate(graph->predecessors, (size_t)(next - graph->predecessors));
    assign_chains(graph);
    arrrelease(draft->chain_states);
}
