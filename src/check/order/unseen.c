/* Order that goes through another rank leaves by a signal at or after one task, and returns by a wait at or before the
 * other. */
#include "check/order/unseen.h"

/* A party of a rendezvous signals when it starts and waits before it finishes, so that counts only for its neighbours.
 */
enum { AFTER_WAIT = 1, BEFORE_SIGNAL = 2, MEETS = 4 };

static uint8_t mark_of(const struct signal_use *use)
{
    bool waits = use->operation == SIGNAL_WAIT || use->operation == FLAG_TAKE;
    return use->operation == RENDEZVOUS ? MEETS : waits ? AFTER_WAIT : BEFORE_SIGNAL;
}

static void mark_crossings(struct graph *graph)
{
    const struct trace *trace = graph->trace;
    arrfill(graph->crossings, graph->size, 0);
    uint8_t *marks = graph->crossings;
    for (uint32_t i = 0, batch = graph->stretch.first_batch; i < graph->stretch.batch_count; i++, batch++)
        FOR_EACH_ROW (const struct signal_use, use, &trace->signal_uses, batch)
            /* A rank's own signal counts too if the edges may not hold its order. */
            if (trace->sync_objects[use->object].is_shared || graph->signals)
                marks[graph_position(graph, batch, (int64_t)use->task)] |= mark_of(use);
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            marks[position] |= marks[*predecessor] & (AFTER_WAIT | MEETS) ? AFTER_WAIT : 0;
    for (uint32_t position = graph->size; position-- > 0;)
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            marks[*predecessor] |= marks[position] & (BEFORE_SIGNAL | MEETS) ? BEFORE_SIGNAL : 0;
}

void mark_unseen_order(struct graph *graph)
{
    const struct trace *trace = graph->trace;
    graph->was_killed = trace->is_unclosed && !trace->job;
    FOR_EACH (rank, trace->ranks)
        graph->was_killed |= *rank && (*rank)->is_unclosed;
    if (trace->doubts.other_rank)
        mark_crossings(graph);
}

static bool may_cross(const struct graph *graph, uint32_t from, uint32_t to)
{
    return graph->crossings[from] & BEFORE_SIGNAL && graph->crossings[to] & AFTER_WAIT;
}

uint8_t doubt_of_unseen_order(const struct graph *graph, uint32_t first, uint32_t second)
{
    /* The signal that a task was still waiting for may be among the rows that were still to come. */
    if (graph->was_killed && GREATER(first, second) >= graph->first_stuck)
        return DOUBT_NOT_CLOSED;
    uint8_t doubt = graph->trace->doubts.other_rank;
    return doubt && (may_cross(graph, first, second) || may_cross(graph, second, first)) ? doubt : DOUBT_NONE;
}
