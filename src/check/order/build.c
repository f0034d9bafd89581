/* Runs the steps of draft.h. */
#include "check/order/draft.h"
#include "check/order/hold.h"
#include "check/order/unseen.h"

static void relist(struct graph *graph, bool with_uncertain)
{
    signals_free(graph->signals);
    list_predecessors(graph, with_uncertain);
    graph->signals = signals_new(graph);
}

static void clear_needs(struct draft *draft)
{
    arrrelease(draft->need_starts);
    arrrelease(draft->needs);
}

static void clear_counters(struct draft *draft)
{
    arrrelease(draft->members);
    arrrelease(draft->counters);
    arrrelease(draft->updates);
    arrrelease(draft->thresholds);
}

static void clear_draft(struct draft *draft)
{
    arrrelease(draft->links);
    arrrelease(draft->link_kinds);
    clear_needs(draft);
    clear_counters(draft);
}

static void give_positions(struct graph *graph)
{
    replay(graph);
    /* Ids mostly rise along edges, so one that falls is the likeliest not to be real. */
    for (int only_backward = 1; only_backward >= 0 && graph->first_stuck < graph->size; only_backward--)
        if (graph->has_uncertain_edges && drop_uncertain_circles(graph, only_backward))
            replay(graph);
    if (graph->first_stuck < graph->size)
        untie_knots(graph);
}

void graph_build(struct graph *graph, const struct trace *trace, struct stretch stretch)
{
    graph->trace = trace;
    graph->stretch = stretch;
    graph->node_count = graph->task_count = 0;
    graph->hangs = NULL;
    arrclear(graph->dangling_edges);
    while (arrlenu(graph->batches) < stretch.batch_count)
        arrput(graph->batches, (struct batch_nodes){0});
    if (!graph->draft)
        graph->draft = NEW_ZEROED(struct draft, 1);
    struct draft *draft = graph->draft;
    clear_draft(draft);

    link_batches(graph);
    link_signals(graph);
    list_needs(graph, draft->links);
    if (!graph->keeps_links)
        arrrelease(draft->links);
    give_positions(graph);
    order_updates(graph);
    unsigned round = 0;
    do
        relist(graph, false);
    while (open_thresholds(graph, round++));
    if (graph->has_uncertain_edges)
        relist(graph, true);
    mark_unseen_order(graph);
    if (graph->has_uncertain_edges)
        return;
    clear_needs(draft);
    if (!graph->keeps_counters)
        clear_counters(draft);
}

void graph_keep_certain(struct graph *graph)
{
    if (graph->has_uncertain_edges)
        relist(graph, false);
    graph->has_uncertain_edges = false;
}

void graph_forget_ids(struct graph *graph)
{
    key_index_clear(&graph->batches[0].joins);
    key_index_clear(&graph->batches[0].tasks);
    if (graph->has_uncertain_edges)
        return;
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
    arrfree(graph->crossings);
    signals_free(graph->signals);
    graph->signals = NULL;
    if (graph->draft)
        clear_draft(graph->draft);
}
