/* Keeps the edges that join conflicting tasks, then paths for the conflicts that those leave unordered, and of all
 * these drops the ones that the others imply. */
#include "check/slack.h"

#include "check/hazards/search.h"
#include "check/stretches.h"
#include "trace/names.h"

enum { SEARCH_STEPS_PER_EDGE = 16, SEARCH_ALLOWANCE = 1 << 20, MOST_NEEDS_PER_ACCESS = 16 };

/* An edge is known by its place in graph.predecessors: the first, if it is repeated. */
enum { EDGE_KEPT = 1, EDGE_FIXED = 2, EDGE_IMPLIED = 4, EDGE_IGNORED = 8, NO_KIND = UINT16_MAX };

/* Order that two conflicting accesses need: a hazard that they would have without any edge. */
struct need {
    uint64_t later; /* positions */
    uint32_t earlier;
    bool may_be_unordered;
};

/* One for each thread. */
struct bench {
    struct graph graph, derived;
    struct reach reach;
    struct search search;
    unsigned jobs;
    uint32_t complete_before; /* crowds were thinned, so needs that start here or later may be missing */
    struct need *needs;
    struct slack *slacks;
    uint8_t *states;
    uint16_t *kinds;
    uint32_t *depths, *seen_from, *reached_by, *reached_from, *queue;
    char gap[CACHE_LINE];
};

struct measuring {
    const struct trace *trace;
    struct bench *benches;
};

#define FOR_EACH_EDGE_INTO(edge, graph, position)                                                                      \
    for (uint32_t(edge) = (graph)->predecessor_starts[position]; (edge) < (graph)->predecessor_starts[(position) + 1]; \
         (edge)++)

static bool is_repeat(const struct graph *graph, uint32_t edge, uint32_t to)
{
    return edge > graph->predecessor_starts[to] && graph->predecessors[edge - 1] == graph->predecessors[edge];
}

/* A user can remove neither the edges of join points nor, alone, those that a compiler fixed within a function. */
static void note_edges(struct bench *bench, size_t batch, const struct edge *edges, size_t count, bool are_fixed)
{
    const struct graph *graph = &bench->graph;
    const struct trace *trace = graph->trace;
    for (const struct edge *edge = edges; count-- > 0; edge++) {
        uint32_t to = edge->uncertain ? NO_POSITION : graph_position(graph, batch, edge->to);
        uint32_t place = to == NO_POSITION ? NO_RANK : graph_edge(graph, graph_position(graph, batch, edge->from), to);
        if (place == NO_RANK)
            continue;
        bench->kinds[place] = LESSER(bench->kinds[place], (uint16_t)edge->kind);
        if (are_fixed || edge->from < 0 || edge->to < 0 ||
            (trace->lists_tasks && task_func_idx(trace, edge->from) == task_func_idx(trace, edge->to)))
            bench->states[place] |= EDGE_FIXED | EDGE_KEPT;
    }
}

static void note_stated_edges(struct bench *bench)
{
    const struct graph *graph = &bench->graph;
    const struct trace *trace = graph->trace;
    arrfill(bench->states, graph->predecessor_starts[graph->size], 0);
    arrfill(bench->kinds, graph->predecessor_starts[graph->size], 0xFF);
    for (size_t batch = graph->stretch.first_batch, left = graph->stretch.batch_count; left > 0; batch++, left--) {
        note_edges(bench, batch, table_rows(&trace->edges, batch), table_count(&trace->edges, batch), false);
        note_edges(bench, batch, trace->shared_edges, arrlenu(trace->shared_edges), arrlenu(trace->batches) > 1);
    }
    /* The rest are repeats, barriers or order through signals. The last may rest on stated edges, so it cannot imply
     * any. */
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_EDGE_INTO (edge, graph, position)
            if (bench->kinds[edge] == NO_KIND)
                bench->states[edge] =
                    EDGE_FIXED |
                    (trace->signal_uses.row_count || is_repeat(graph, edge, position) ? EDGE_IGNORED : EDGE_KEPT);
}

static struct slack *slack_at(const struct bench *bench, uint32_t position)
{
    return &bench->slacks[graph_batch(&bench->graph, bench->graph.nodes[position])];
}

/* The longest path over the needs, if asked for, and over the edges that start at `edges_from` or later. */
static void measure_paths(struct bench *bench, bool over_needs, uint32_t edges_from)
{
    const struct graph *graph = &bench->graph;
    size_t need = over_needs ? 0 : arrlenu(bench->needs);
    arrresize(bench->depths, graph->size);
    for (uint32_t position = 0; position < graph->size; position++) {
        uint32_t depth = 0;
        for (; need < arrlenu(bench->needs) && bench->needs[need].later == position; need++)
            depth = GREATER(depth, bench->depths[bench->needs[need].earlier]);
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            if (*predecessor >= edges_from)
                depth = GREATER(depth, bench->depths[*predecessor]);
        bool is_task = graph_is_task(graph, graph->nodes[position]);
        bench->depths[position] = depth + is_task;
        uint32_t *longest =
            over_needs ? &slack_at(bench, position)->needed_path : &slack_at(bench, position)->critical_path;
        *longest = GREATER(*longest, is_task ? depth + 1 : 0);
    }
}

/* Keeps the needs that `graph` orders, or those that it does not. Returns true if one that it drops was a hazard. */
static bool filter_needs(struct bench *bench, const struct graph *graph, bool keeps_ordered)
{
    if (!arrlenu(bench->needs))
        return false;
    reach_start(&bench->reach, graph, bench->jobs);
    FOR_EACH (need, bench->needs)
        reach_ask(&bench->reach, need->earlier, need->later);
    const bool *ordered = reach_answer(&bench->reach);
    bool has_hazard = false;
    size_t kept = 0;
    FOR_EACH (need, bench->needs)
        if (*ordered++ == keeps_ordered)
            bench->needs[kept++] = *need;
        else
            has_hazard |= keeps_ordered && !need->may_be_unordered;
    arrtruncate(bench->needs, kept);
    return has_hazard;
}

static void keep_direct_edges(struct bench *bench)
{
    size_t kept = 0;
    FOR_EACH (need, bench->needs) {
        uint32_t edge = graph_edge(&bench->graph, need->earlier, need->later);
        if (edge == NO_RANK)
            bench->needs[kept++] = *need;
        else
            bench->states[edge] |= EDGE_KEPT;
    }
    arrtruncate(bench->needs, kept);
}

/* Adds a position to the derived graph, which follows those layers of each kept predecessor. */
static void derive_position(struct bench *bench, uint32_t position, uint32_t layers, uint32_t first_layer,
                            uint32_t end_layer)
{
    const struct graph *graph = &bench->graph;
    struct graph *derived = &bench->derived;
    FOR_EACH_EDGE_INTO (edge, graph, position)
        for (uint32_t layer = first_layer; layer < end_layer && bench->states[edge] & EDGE_KEPT; layer++)
            arrput(derived->predecessors, graph->predecessors[edge] * layers + layer);
    arrput(derived->predecessor_starts, (uint32_t)arrlenu(derived->predecessors));
    arrput(derived->chains, derived->size++);
    derived->chain_count = derived->size;
}

static void start_derived_graph(struct graph *derived)
{
    derived->size = 0;
    arrclear(derived->chains);
    arrresize(derived->predecessors, 0);
    arrfill(derived->predecessor_starts, 1, 0);
}

static void list_needs(struct bench *bench)
{
    struct search *search = &bench->search;
    start_derived_graph(&bench->derived);
    for (uint32_t position = 0; position < bench->graph.size; position++)
        derive_position(bench, position, 1, 0, 0);
    reach_start(&bench->reach, &bench->derived, bench->jobs);
    place_accesses(search, &bench->graph);
    search_hazards(search, &bench->reach, &bench->reach);
    arrclear(bench->needs);
    FOR_EACH (pair, search->findings)
        arrput(bench->needs, ((struct need){timeline_position(search->trace, search->timeline, pair->second_access),
                                            timeline_position(search->trace, search->timeline, pair->first_access),
                                            pair->doubt && pair->doubt == search->trace->doubts.maybe_atomic}));
    sort_pairs(bench->needs, arrlenu(bench->needs));
    bench->complete_before = search->sampled_from;
    FOR_EACH (pair, search->findings)
        if (pair->needs_barrier)
            bench->complete_before =
                LESSER(bench->complete_before, timeline_position(search->trace, search->timeline, pair->first_access));
    arrrelease(search->findings);
}

static const struct graph *kept_graph(struct bench *bench)
{
    start_derived_graph(&bench->derived);
    for (uint32_t position = 0; position < bench->graph.size; position++)
        derive_position(bench, position, 1, 0, 1);
    return &bench->derived;
}

/* Searches backwards from the needs' common later position, and keeps a shortest path to each earlier one. */
static void keep_shortest_paths(struct bench *bench, const struct need *first, const struct need *end, int64_t *steps)
{
    const struct graph *graph = &bench->graph;
    uint32_t target = first->later, lowest = target;
    for (const struct need *need = first; need < end; need++)
        lowest = LESSER(lowest, need->earlier);
    arrclear(bench->queue);
    arrput(bench->queue, target);
    const struct need *wanted = first;
    for (size_t next = 0; wanted < end; next++) {
        FOR_EACH_EDGE_INTO (edge, graph, bench->queue[next]) {
            uint32_t from = graph->predecessors[edge];
            --*steps;
            if (from < lowest || bench->seen_from[from] == target)
                continue;
            bench->seen_from[from] = target;
            bench->reached_by[from] = edge;
            bench->reached_from[from] = bench->queue[next];
            arrput(bench->queue, from);
        }
        while (wanted < end && bench->seen_from[wanted->earlier] == target)
            wanted++;
    }
    for (const struct need *need = first; need < end; need++)
        for (uint32_t at = need->earlier; at != target && bench->seen_from[at] == target;
             at = bench->reached_from[at]) {
            bench->states[bench->reached_by[at]] |= EDGE_KEPT;
            bench->seen_from[at] = NO_POSITION;
        }
}

/* Keeps every edge that could lie on a path for these needs, as far as positions can tell. */
static void keep_possible_paths(struct bench *bench, const struct need *first, const struct need *end)
{
    const struct graph *graph = &bench->graph;
    uint32_t *latest_goal = bench->reached_by, *earliest_start = bench->reached_from;
    memset(latest_goal, 0, graph->size * sizeof *latest_goal);
    memset(earliest_start, 0xFF, graph->size * sizeof *earliest_start);
    for (const struct need *need = first; need < end; need++) {
        latest_goal[need->earlier] = GREATER(latest_goal[need->earlier], need->later);
        earliest_start[need->later] = LESSER(earliest_start[need->later], need->earlier);
    }
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            latest_goal[position] = GREATER(latest_goal[position], latest_goal[*predecessor]);
    for (uint32_t position = graph->size; position-- > 0;)
        FOR_EACH_EDGE_INTO (edge, graph, position) {
            uint32_t from = graph->predecessors[edge];
            earliest_start[from] = LESSER(earliest_start[from], earliest_start[position]);
            if (latest_goal[from] >= position && earliest_start[position] <= from && !is_repeat(graph, edge, position))
                bench->states[edge] |= EDGE_KEPT;
        }
}

/* False if searching took so long that the rest had to be kept wholesale. */
static bool keep_paths(struct bench *bench)
{
    uint32_t size = bench->graph.size;
    arrfill(bench->seen_from, size, 0xFF);
    arrresize(bench->reached_by, size);
    arrresize(bench->reached_from, size);
    int64_t steps = SEARCH_ALLOWANCE + SEARCH_STEPS_PER_EDGE * (int64_t)arrlenu(bench->states);
    const struct need *first = bench->needs, *end = first + arrlenu(bench->needs);
    for (const struct need *next; first < end && steps > 0; first = next) {
        for (next = first; next < end && next->later == first->later;)
            next++;
        keep_shortest_paths(bench, first, next, &steps);
    }
    if (first < end)
        keep_possible_paths(bench, first, end);
    return first == end;
}

/* Each position becomes three: a start, one that is reached from a start or from its like, and one that is reached
 * only from the second kind. A start then reaches an end exactly where a path has two edges or more. */
static void note_implied(struct bench *bench)
{
    enum { START, MIDDLE, END, LAYERS };
    const struct graph *graph = &bench->graph;
    start_derived_graph(&bench->derived);
    for (uint32_t position = 0; position < graph->size; position++) {
        derive_position(bench, position, LAYERS, START, START);
        derive_position(bench, position, LAYERS, START, END);
        derive_position(bench, position, LAYERS, MIDDLE, END);
    }
    reach_start(&bench->reach, &bench->derived, bench->jobs);
    arrclear(bench->queue);
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_EDGE_INTO (edge, graph, position)
            if (!(bench->states[edge] & EDGE_FIXED)) {
                reach_ask(&bench->reach, graph->predecessors[edge] * LAYERS + START, position * LAYERS + END);
                arrput(bench->queue, edge);
            }
    const bool *implied = reach_answer(&bench->reach);
    FOR_EACH (edge, bench->queue)
        bench->states[*edge] |= *implied++ ? EDGE_IMPLIED : 0;
}

static void keep_edges_from(struct bench *bench, uint32_t first)
{
    const struct graph *graph = &bench->graph;
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_EDGE_INTO (edge, graph, position)
            if (graph->predecessors[edge] >= first && !(bench->states[edge] & EDGE_IGNORED))
                bench->states[edge] |= EDGE_KEPT;
}

/* Signals, lifetimes and the order in which locked data is first written need edges that no hazard shows. */
static bool has_other_needs(const struct bench *bench)
{
    bool has_locks = false;
    FOR_EACH (holding, bench->search.holdings.by_key)
        has_locks |= !holding->shares_work;
    return has_locks || bench->graph.trace->signal_uses.row_count || bench->graph.trace->lifetime_events.row_count;
}

static enum slack_limit keep_needed_edges(struct bench *bench, bool has_hazard)
{
    if (has_hazard || bench->graph.trace->cells_are_by_instance || has_other_needs(bench)) {
        keep_edges_from(bench, 0);
        return has_other_needs(bench) ? LIMIT_OTHER_NEEDS : LIMIT_HAZARDS;
    }
    keep_direct_edges(bench);
    keep_edges_from(bench, bench->complete_before);
    if (arrlenu(bench->needs))
        filter_needs(bench, kept_graph(bench), false);
    bool is_exact = !arrlenu(bench->needs) || keep_paths(bench);
    return is_exact && bench->complete_before == NO_POSITION ? LIMIT_NONE : LIMIT_CROWDED;
}

static void list_spare_edges(const struct bench *bench)
{
    const struct graph *graph = &bench->graph;
    for (uint32_t position = 0; position < graph->size; position++)
        FOR_EACH_EDGE_INTO (edge, graph, position)
            if ((bench->states[edge] & (EDGE_KEPT | EDGE_IMPLIED)) != EDGE_KEPT && !(bench->states[edge] & EDGE_FIXED))
                arrput(slack_at(bench, position)->spare_edges,
                       ((struct spare_edge){graph_task(graph, graph->nodes[graph->predecessors[edge]]),
                                            graph_task(graph, graph->nodes[position]), bench->kinds[edge],
                                            bench->states[edge] & EDGE_IMPLIED}));
}

static enum slack_limit measure_graph(struct bench *bench)
{
    note_stated_edges(bench);
    list_needs(bench);
    bool has_hazard = filter_needs(bench, &bench->graph, true);
    measure_paths(bench, false, 0);
    measure_paths(bench, true, bench->complete_before);
    enum slack_limit limit = keep_needed_edges(bench, has_hazard);
    note_implied(bench);
    list_spare_edges(bench);
    return limit;
}

static void measure_stretch(void *context, unsigned worker, struct stretch stretch, unsigned jobs)
{
    struct measuring *measuring = context;
    struct bench *bench = &measuring->benches[worker];
    struct graph *graph = &bench->graph;
    bench->jobs = jobs;
    graph_build(graph, measuring->trace, stretch);
    if (graph->has_uncertain_edges)
        graph_keep_certain(graph);
    enum slack_limit limit = graph->first_stuck < graph->size ? LIMIT_CYCLE : measure_graph(bench);
    for (uint32_t i = 0; i < stretch.batch_count; i++) {
        bench->slacks[stretch.first_batch + i].task_count = (uint32_t)arrlenu(graph->batches[i].tasks.keys);
        bench->slacks[stretch.first_batch + i].limit = limit;
    }
}

struct slack *measure_slack(struct trace *trace)
{
    struct measuring measuring = {trace, NEW_ZEROED(struct bench, trace->jobs)};
    struct slack *slacks = NEW_ZEROED(struct slack, arrlenu(trace->batches));
    struct search search = {new_timeline(trace), .flood_degree = MOST_NEEDS_PER_ACCESS};
    for (unsigned i = 0; i < trace->jobs; i++)
        measuring.benches[i] = (struct bench){.search = search, .slacks = slacks};
    visit_stretches(trace, measure_stretch, &measuring);
    return slacks;
}
