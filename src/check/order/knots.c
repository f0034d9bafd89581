#include "check/order/knots.h"

uint32_t end_of_needs(const struct graph *graph, uint32_t node, enum waits waits)
{
    const struct draft *draft = graph->draft;
    bool counts = node < draft->first_threshold || waits == ALL_WAITS ||
                  (waits == FIXED_WAITS &&
                   use_at(graph, draft->thresholds[node - draft->first_threshold].use)->operation != SIGNAL_WAIT);
    return draft->need_starts[node + counts];
}

/* Tarjan's search, with its own stack. */
struct search {
    const struct graph *graph;
    struct knots knots;
    uint32_t *numbers, count; /* in the order of first visits, from 1 */
    uint32_t *unassigned;
    struct visit {
        uint32_t node, cursor, lowest;
    } * visits;
};

static void enter(struct search *search, uint32_t node)
{
    search->numbers[node] = ++search->count;
    arrput(search->unassigned, node);
    arrput(search->visits, ((struct visit){node, search->graph->draft->need_starts[node], search->count}));
}

static void leave(struct search *search)
{
    struct visit visit = arrpop(search->visits);
    struct knots *knots = &search->knots;
    if (visit.lowest < search->numbers[visit.node]) {
        arrlast(search->visits).lowest = LESSER(arrlast(search->visits).lowest, visit.lowest);
        return;
    }
    uint32_t first = arrlast(knots->starts), node;
    do {
        node = arrpop(search->unassigned);
        knots->of_node[node] = (uint32_t)arrlenu(knots->starts) - 1;
        arrput(knots->nodes, node);
    } while (node != visit.node);
    sort_numbers(knots->nodes + first, arrlenu(knots->nodes) - first);
    arrput(knots->starts, (uint32_t)arrlenu(knots->nodes));
}

struct knots find_knots(const struct graph *graph, enum waits waits)
{
    struct search search = {graph, {waits}, NEW_ZEROED(uint32_t, graph->node_count)};
    arrfill(search.knots.of_node, graph->node_count, 0xFF);
    arrput(search.knots.starts, 0);
    for (uint32_t root = 0; root < graph->node_count; root++) {
        if (graph->positions[root] != NO_POSITION || search.numbers[root])
            continue;
        for (enter(&search, root); arrlenu(search.visits);) {
            struct visit *visit = &arrlast(search.visits);
            if (visit->cursor == end_of_needs(graph, visit->node, waits)) {
                leave(&search);
                continue;
            }
            uint32_t need = NODE_OF(graph->draft->needs[visit->cursor++]);
            if (graph->positions[need] == NO_POSITION && !search.numbers[need])
                enter(&search, need);
            else if (search.numbers[need] && search.knots.of_node[need] == NO_RANK)
                visit->lowest = LESSER(visit->lowest, search.numbers[need]);
        }
    }
    mem_free(search.numbers);
    arrfree(search.unassigned);
    arrfree(search.visits);
    return search.knots;
}

void knots_free(struct knots *knots)
{
    arrfree(knots->nodes);
    arrfree(knots->starts);
    arrfree(knots->of_node);
}
