/* What the steps of graph_build hand to each other. They are declared in the order in which they run. */
#ifndef DEPVERIFY_CHECK_ORDER_DRAFT_H
#define DEPVERIFY_CHECK_ORDER_DRAFT_H

#include "check/order/graph.h"

enum { MAX_NODES = 1 << 30 };
/* Marks on the node that a link comes from. */
#define ON_ONE_STREAM (UINT32_C(1) << 31)
#define UNCERTAIN (UINT32_C(1) << 30)
#define NODE_OF(marked) ((marked) & (MAX_NODES - 1))

/* Kinds of link beside the places in trace.edge_kinds. */
enum { LINK_BATCH = UINT16_MAX - 1, LINK_SIGNAL };

/* Every signal, every set of a flag with its take, and every rendezvous is a counter. Tasks update it, and wait for a
 * node of their own, a threshold, that stands for the moment at which it reaches some value. */
struct counter {
    uint32_t first_update, first_threshold; /* the next counter's are the ends */
};

struct update {
    uint32_t at; /* a node until the replay is over; then a position, and a counter's updates ascend */
    uint32_t counter;
    uint32_t use; /* a row of trace.signal_uses */
};

/* A counter's thresholds ascend. */
struct threshold {
    uint32_t counter;
    uint32_t use;             /* one of the waits */
    uint32_t end_update : 31; /* the first that finishes after it in the replay */
    uint32_t is_open : 1;     /* other updates could meet it too, so no edges say what it follows */
};

/* A task of a rendezvous has two more nodes: one for its start, which the others wait for, and then one for its end. */
struct draft {
    struct link *links;
    uint16_t *link_kinds;          /* only if the graph keeps its links */
    uint32_t *need_starts, *needs; /* the links by the node that they lead to */
    bool links_ascend;

    uint32_t first_helper; /* the nodes of signals come after those of all batches */
    uint32_t *members;     /* the task's node for each pair of a start and an end */
    uint32_t first_threshold;
    struct counter *counters;
    struct update *updates;
    struct threshold *thresholds;

    uint32_t *cursors, *first_watchers, *next_watchers, *ready;
    uint8_t *chain_states;
};

/* links.c numbers the nodes of the batches, and links them. */
void link_batches(struct graph *graph);
void add_link(struct graph *graph, uint32_t marked_from, uint32_t to, unsigned kind);
void list_needs(struct graph *graph, const struct link *links);

/* counters.c */
void link_signals(struct graph *graph);

/* replay.c gives positions to the nodes that can run, and sets first_stuck. */
void replay(struct graph *graph);

/* stuck.c. The first returns false if there was no uncertain edge to leave out; the second places what is stuck. */
bool drop_uncertain_circles(struct graph *graph, bool only_backward);
void untie_knots(struct graph *graph);

/* counters.c */
void order_updates(struct graph *graph);

/* chains.c makes the predecessors and the chains. */
void list_predecessors(struct graph *graph, bool with_uncertain);

/* verify.c opens the thresholds whose edges do not hold in every run. False if all do. */
bool open_thresholds(struct graph *graph, unsigned round);

/* For nodes or positions. */
void sort_numbers(uint32_t *numbers, size_t count);

static inline uint64_t join_key(int64_t id)
{
    return (uint64_t)(id - MIN_TASK_ID);
}

static inline const struct signal_use *use_at(const struct graph *graph, uint32_t row)
{
    return (const struct signal_use *)table_rows(&graph->trace->signal_uses, 0) + row;
}

/* What a use adds, raises to or waits for. */
static inline uint64_t amount_of(const struct signal_use *use, bool as_wait)
{
    bool is_one =
        use->operation == FLAG_SET || use->operation == FLAG_TAKE || (use->operation == RENDEZVOUS && !as_wait);
    return is_one ? 1 : use->value;
}

static inline uint64_t capped_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t value_after(uint64_t value, const struct signal_use *use)
{
    return use->operation == SIGNAL_RAISE ? GREATER(value, use->value) : capped_sum(value, amount_of(use, false));
}

static inline uint64_t threshold_value(const struct graph *graph, uint32_t threshold)
{
    return amount_of(use_at(graph, graph->draft->thresholds[threshold].use), true);
}

static inline uint32_t threshold_position(const struct graph *graph, uint32_t threshold)
{
    return graph->positions[graph->draft->first_threshold + threshold];
}

static inline bool is_start(const struct draft *draft, uint32_t node)
{
    return node >= draft->first_helper && node < draft->first_threshold && (node - draft->first_helper) % 2 == 0;
}

static inline bool is_end(const struct draft *draft, uint32_t node)
{
    return is_start(draft, node - 1);
}

/* The node itself, unless it is the start or the end of a task. */
static inline uint32_t owner_of(const struct draft *draft, uint32_t node)
{
    return is_start(draft, node) || is_end(draft, node) ? draft->members[(node - draft->first_helper) / 2] : node;
}

/* A task is replayed once its rendezvous is complete, so that whatever is replayed later could wait for it to finish.
 * The link that sees to that is no order: the task may start sooner. */
static inline bool only_places(const struct graph *graph, uint32_t from, uint32_t to)
{
    const struct draft *draft = graph->draft;
    return from >= draft->first_threshold && to < draft->first_helper &&
           use_at(graph, draft->thresholds[from - draft->first_threshold].use)->operation == RENDEZVOUS;
}

#define FOR_EACH_COUNTER(item, draft) \
    for (const struct counter *(item) = (draft)->counters; (item) && (item) < &arrlast((draft)->counters); (item)++)

#endif
