#include "check/hazards/search.h"

#include "base/parallel.h"
#include "base/thresholds.h"
#include "check/hazards/walk.h"

/* One table's search, from pass to pass. */
struct hunt {
    struct search *search;
    struct rivals rivals;
    struct reach *possible, *certain, *reach;
    unsigned certainties; /* that its accesses have */
    bool has_error, has_warning;
};

/* One access stands in for an earlier one only if their own conflict is reported just as gravely. Doubts therefore get
 * a pass of their own, so that no warning hides an error. */
struct pass {
    unsigned (*certainties)(const struct hunt *hunt); /* of the accesses that take part; 0 if it is not needed */
    bool takes_doubts, has_stand_ins, keeps_warnings;
};

static unsigned all_that_happen(const struct hunt *hunt)
{
    return hunt->certainties & ~(unsigned)UNCERTAIN;
}

/* Some doubts, such as order that is too costly to decide, show only after an access has stood in for another. */
static unsigned behind_warnings(const struct hunt *hunt)
{
    return hunt->has_warning && !hunt->has_error ? all_that_happen(hunt) : 0;
}

static unsigned all_in_doubt(const struct hunt *hunt)
{
    bool affects_all = hunt->certainties & (PARTLY_KNOWN | UNCERTAIN) || hunt->possible != hunt->certain;
    return hunt->certainties & (affects_all ? ANY_CERTAINTY : MAYBE_ATOMIC);
}

static const struct pass passes[] = {
    {all_that_happen, .has_stand_ins = true, .keeps_warnings = true},
    {behind_warnings},
    {all_in_doubt, .takes_doubts = true, .has_stand_ins = true, .keeps_warnings = true},
};

/* False if the pass for doubts would find nothing in the cluster that the first one did not. */
static bool has_doubts(const struct hunt *hunt, const struct leaf *leaves, uint32_t count)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (const struct leaf *leaf = leaves; leaf < leaves + count; leaf++) {
        if (certainty_of(&hunt->rivals.list.accesses[leaf->access]) != CERTAIN)
            return true;
        lowest = LESSER(lowest, leaf->access);
        highest = GREATER(highest, leaf->access);
    }
    return hunt->possible != hunt->certain && (hunt->search->has_doubts_within_batches ||
                                               batch_of(&hunt->rivals, lowest) != batch_of(&hunt->rivals, highest));
}

static void walk_piece(void *context, size_t piece, unsigned worker)
{
    const struct hunt *hunt = context;
    struct walk *walk = &hunt->search->walks[worker];
    uint32_t count;
    start_clusters(&walk->clusters, &hunt->search->pieces, (uint32_t)piece);
    for (struct leaf *leaves; (leaves = next_cluster(&walk->clusters, &count));)
        if (!hunt->rivals.takes_doubts || has_doubts(hunt, leaves, count))
            walk_cluster(walk, leaves, count);
}

static void find_conflicts(struct hunt *hunt)
{
    struct search *search = hunt->search;
    const struct access_list *list = &hunt->rivals.list;
    cut_into_pieces(&search->pieces, list, hunt->reach->jobs);
    unsigned jobs = reach_can_be_shared(hunt->reach) ? LESSER(hunt->reach->jobs, search->pieces.count) : 1;
    while (arrlenu(search->walks) < jobs)
        arrput(search->walks, (struct walk){0});
    for (struct walk *walk = search->walks; walk < search->walks + jobs; walk++) {
        walk->rivals = &hunt->rivals;
        walk->sampled_from = NO_POSITION;
        reach_share(&walk->reach, hunt->reach, search->pieces.count == 1 ? hunt->reach->jobs : 1);
    }
    parallel_for(jobs, search->pieces.count, walk_piece, hunt);
    pieces_release(&search->pieces);

    arrclear(search->conflicts);
    for (struct walk *walk = search->walks; walk < search->walks + jobs; walk++)
        arrmove(search->conflicts, walk->pairs);
    size_t kept = keep_unordered(list, hunt->reach, search->conflicts, arrlenu(search->conflicts));
    arrtruncate(search->conflicts, kept);
    for (struct walk *walk = search->walks; walk < search->walks + jobs; walk++) {
        arrmove(search->conflicts, walk->conflicts);
        search->sampled_from = LESSER(search->sampled_from, walk->sampled_from);
        walk_release(walk);
    }
    sort_conflicts(list, search->conflicts);
}

/* The tasks that share a task's work, as places in holdings.by_key; or none, and so the task alone. */
struct mates {
    uint32_t position;
    size_t first, count;
};

static struct mates mates_of(const struct holdings *holdings, uint32_t position)
{
    struct mates mates = {position};
    size_t all = arrlenu(holdings->by_key);
    for (uint32_t i = holdings->starts[position]; i < holdings->starts[position + 1] && !mates.count; i++) {
        struct holding own = holdings->by_position[i];
        mates.first = lower_bound(holdings->by_key, all, sizeof own, own.key);
        while (own.shares_work && mates.first + mates.count < all &&
               holdings->by_key[mates.first + mates.count].key == own.key)
            mates.count++;
    }
    return mates;
}

static uint32_t mate_at(const struct holdings *holdings, struct mates mates, size_t index)
{
    return mates.count ? holdings->by_key[mates.first + index].position : mates.position;
}

/* Asks about every mate of one task with every mate of the other, and returns how many questions that makes. */
static size_t ask_about_mates(const struct hunt *hunt, const struct conflict *conflict)
{
    const struct holdings *holdings = hunt->rivals.holdings;
    struct mates first = mates_of(holdings, hunt->rivals.list.positions[conflict->first]);
    struct mates second = mates_of(holdings, hunt->rivals.list.positions[conflict->second]);
    size_t seconds = GREATER(second.count, 1),
           count = first.count || second.count ? GREATER(first.count, 1) * seconds : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t a = mate_at(holdings, first, i / seconds), b = mate_at(holdings, second, i % seconds);
        reach_ask(hunt->possible, LESSER(a, b), GREATER(a, b));
    }
    return count;
}

static size_t ask_with_uncertain_edges(const struct hunt *hunt, const struct conflict *conflict)
{
    const uint32_t *positions = hunt->rivals.list.positions;
    reach_ask(hunt->possible, positions[conflict->first], positions[conflict->second]);
    return 1;
}

/* Gives the doubt to each conflict that has none yet and for which any of `ask`'s questions finds order. */
static void doubt_if_ordered(struct hunt *hunt, size_t (*ask)(const struct hunt *, const struct conflict *),
                             uint8_t doubt)
{
    uint32_t *counts = NULL;
    FOR_EACH (conflict, hunt->search->conflicts)
        arrput(counts, conflict->doubt ? 0 : (uint32_t)ask(hunt, conflict));
    const bool *ordered = reach_answer(hunt->possible);
    for (size_t i = 0, question = 0; i < arrlenu(counts); i++)
        for (uint32_t left = counts[i]; left > 0; left--, question++)
            if (ordered[question] || reach_is_undecided(hunt->possible, question))
                hunt->search->conflicts[i].doubt = doubt;
    arrfree(counts);
}

/* Keeps the conflicts that are this pass's to report. */
static void grade_conflicts(struct hunt *hunt, const struct pass *pass)
{
    struct search *search = hunt->search;
    const struct access_list *list = &hunt->rivals.list;
    size_t kept = 0;
    FOR_EACH (conflict, search->conflicts) {
        uint8_t doubt = (uint8_t)doubt_between(list, conflict->first, conflict->second);
        conflict->doubt = doubt ? doubt : conflict->doubt;
        if (!doubt || pass->takes_doubts)
            search->conflicts[kept++] = *conflict;
    }
    arrtruncate(search->conflicts, kept);
    if (hunt->reach != hunt->possible)
        doubt_if_ordered(hunt, ask_with_uncertain_edges, list->trace->doubts.uncertain_edge);
    if (arrlenu(search->holdings.starts))
        doubt_if_ordered(hunt, ask_about_mates, list->trace->doubts.shared_work);
    kept = 0;
    FOR_EACH (conflict, search->conflicts) {
        /* The edges of the first pass mend all errors between exact accesses, but may lean on uncertain ones. */
        bool is_mended = hunt->has_error && hunt->reach == hunt->possible && !list->accesses[conflict->first].unknown &&
                         !list->accesses[conflict->second].unknown;
        if (conflict->doubt ? pass->keeps_warnings : !is_mended)
            search->conflicts[kept++] = *conflict;
    }
    arrtruncate(search->conflicts, kept);
}

static void make_pass(struct hunt *hunt, const struct pass *pass)
{
    struct search *search = hunt->search;
    hunt->reach = pass->takes_doubts ? hunt->certain : hunt->possible;
    hunt->rivals.takes_doubts = pass->takes_doubts;
    hunt->rivals.has_stand_ins = pass->has_stand_ins;
    find_conflicts(hunt);
    if (!arrlenu(search->conflicts))
        return;
    grade_conflicts(hunt, pass);
    drop_implied(&hunt->rivals, hunt->reach, search->conflicts);
    thin_crowds(&hunt->rivals.list, search->conflicts);
    FOR_EACH (conflict, search->conflicts) {
        arrput(search->findings, hazard_of(&hunt->rivals, conflict->first, conflict->second, conflict->doubt));
        arrlast(search->findings).needs_barrier = conflict->is_crowded;
        *(conflict->doubt ? &hunt->has_warning : &hunt->has_error) = true;
    }
    arrrelease(search->conflicts);
}

static void search_table(struct hunt hunt, const struct table *table, const uint32_t *positions, const uint32_t *spaces)
{
    struct search *search = hunt.search;
    size_t first = table_start(table, search->stretch.first_batch);
    size_t count = table_start(table, search->stretch.first_batch + search->stretch.batch_count) - first;
    if (count < 2)
        return;
    struct access_list list = {search->trace, table_rows(table, search->stretch.first_batch), positions + first,
                               spaces ? spaces + first : NULL, (uint32_t)count};
    hunt.rivals = (struct rivals){list, &search->holdings, search->acceptance, .flood_degree = search->flood_degree};
    for (const struct pass *pass = passes; pass < passes + COUNT_OF(passes); pass++)
        if ((hunt.rivals.list.certainties = pass->certainties(&hunt)))
            make_pass(&hunt, pass);
}

void search_hazards(struct search *search, struct reach *possible, struct reach *certain)
{
    const struct trace *trace = search->trace;
    struct hunt hunt = {search, .possible = possible, .certain = certain, .certainties = search->cell_certainties};
    search->sampled_from = NO_POSITION;
    if (!trace->cells_only_name_data)
        search_table(hunt, &trace->cells, search->timeline.cells, trace->cell_spaces);
    hunt.certainties = search->memory_certainties;
    search_table(hunt, &trace->memory, search->timeline.memory, trace->memory_spaces);
}

static unsigned place_table(const struct graph *graph, const struct table *table, uint32_t *positions)
{
    unsigned certainties = 0;
    positions += table_start(table, graph->stretch.first_batch);
    for (size_t batch = graph->stretch.first_batch, left = graph->stretch.batch_count; left > 0; batch++, left--)
        FOR_EACH_ROW (const struct access, access, table, batch) {
            *positions++ = access->touches_nothing ? NO_POSITION : graph_position(graph, batch, (int64_t)access->task);
            certainties |= certainty_of(access);
        }
    return certainties;
}

void place_accesses(struct search *search, const struct graph *graph)
{
    search->trace = graph->trace;
    search->stretch = graph->stretch;
    search->cell_certainties = place_table(graph, &graph->trace->cells, search->timeline.cells);
    search->memory_certainties = place_table(graph, &graph->trace->memory, search->timeline.memory);
    index_holdings(&search->holdings, graph);
    search->has_doubts_within_batches = graph->trace->signal_uses.row_count > 0;
    for (uint32_t i = 0; graph->has_uncertain_edges && i < graph->stretch.batch_count; i++)
        FOR_EACH_ROW (const struct edge, edge, &graph->trace->edges, graph->stretch.first_batch + i)
            search->has_doubts_within_batches |= edge->uncertain;
}

void search_release(struct search *search)
{
    arrfree(search->findings);
    arrfree(search->holdings.starts);
    arrfree(search->holdings.by_key);
    arrfree(search->holdings.by_position);
}
