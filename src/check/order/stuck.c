/* Gives positions to the nodes that the replay could not run. */
#include "check/order/knots.h"

/* Returns the links of the tasks. A stuck threshold then needs the one below it, and the lowest needs all updates. */
static struct link *need_updates(struct graph *graph)
{
    const struct draft *draft = graph->draft;
    struct link *links = NULL;
    for (uint32_t node = 0; node < draft->first_threshold; node++)
        for (uint32_t i = draft->need_starts[node]; i < draft->need_starts[node + 1]; i++)
            arrput(links, ((struct link){draft->needs[i], node}));
    FOR_EACH_COUNTER (counter, draft) {
        uint32_t lowest = counter[1].first_threshold, base = draft->first_threshold;
        for (; lowest > counter->first_threshold && threshold_position(graph, lowest - 1) == NO_POSITION; lowest--)
            if (lowest - 1 > counter->first_threshold)
                arrput(links, ((struct link){base + lowest - 2, base + lowest - 1}));
        for (uint32_t i = counter->first_update; lowest < counter[1].first_threshold && i < counter[1].first_update;
             i++)
            arrput(links, ((struct link){draft->updates[i].at, base + lowest}));
    }
    list_needs(graph, links);
    return links;
}

static bool lies_in_knot(const struct knots *knots, struct link link)
{
    return knots->of_node[link.to] != NO_RANK && knots->of_node[link.to] == knots->of_node[NODE_OF(link.from)];
}

bool drop_uncertain_circles(struct graph *graph, bool only_backward)
{
    struct link *links = need_updates(graph);
    struct knots knots = find_knots(graph, ALL_WAITS);
    size_t kept = 0;
    bool dropped = false;
    FOR_EACH (link, links)
        if (link->from & UNCERTAIN && lies_in_knot(&knots, *link) &&
            (!only_backward || NODE_OF(link->from) >= link->to))
            dropped = true;
        else if (link->to < graph->draft->first_threshold)
            links[kept++] = *link;
    arrtruncate(links, kept);
    list_needs(graph, links);
    arrfree(links);
    knots_free(&knots);
    return dropped;
}

/* A knot becomes a row of its nodes: what led into it leads to the first, and what led out of it leaves the last. */
void untie_knots(struct graph *graph)
{
    struct link *links = need_updates(graph);
    struct knots knots = find_knots(graph, ALL_WAITS);
    find_hangs(graph, &knots);
    size_t kept = 0;
    FOR_EACH (link, links) {
        uint32_t from = NODE_OF(link->from), from_knot = knots.of_node[from], to_knot = knots.of_node[link->to];
        if (!lies_in_knot(&knots, *link))
            links[kept++] = (struct link){
                link->from - from + (from_knot == NO_RANK ? from : knots.nodes[knots.starts[from_knot + 1] - 1]),
                to_knot == NO_RANK ? link->to : knots.nodes[knots.starts[to_knot]]};
    }
    arrtruncate(links, kept);
    uint32_t position = graph->first_stuck;
    FOR_EACH (node, knots.nodes) {
        if (node != knots.nodes && knots.of_node[node[-1]] == knots.of_node[*node])
            arrput(links, ((struct link){node[-1] | ON_ONE_STREAM, *node}));
        graph->positions[*node] = position;
        graph->nodes[position++] = *node;
    }
    list_needs(graph, links);
    arrfree(links);
    knots_free(&knots);
}
