#include "check/hazards.h"

#include "base/parallel.h"
#include "check/rules/stitched.h"
#include "check/walk.h"

#include <stdatomic.h>

/* Threads take stretches of about this many rows at a time. */
enum { SHARE_ROWS = 1 << 12 };

struct worker {
    struct graph graph, edgeless;
    struct reach reach;
    struct walk walk;
    struct keyed *wrap_members;
    struct finding *findings;
    struct remark *remarks;
    uint64_t task_count;
    char gap[CACHE_LINE];
};

struct team {
    struct trace *trace;
    struct hazard_search *search;
    struct worker *workers;
    size_t *share_starts;
    atomic_size_t rows_done;
    size_t row_count;
};

struct access_mix {
    bool has_unknown, has_maybe_atomic;
};

static size_t rows_before(const struct trace *trace, size_t batch)
{
    return table_start(&trace->cells, batch) + table_start(&trace->memory, batch) + table_start(&trace->edges, batch) +
           batch;
}

static size_t rows_in(const struct trace *trace, struct stretch stretch)
{
    return rows_before(trace, stretch.first_batch + stretch.batch_count) - rows_before(trace, stretch.first_batch);
}

static struct access_mix place_accesses(const struct graph *graph, const struct table *table, uint32_t *timeline)
{
    struct access_mix mix = {0};
    for (size_t batch = graph->stretch.first_batch, left = graph->stretch.batch_count; left > 0; batch++, left--) {
        uint32_t *position = timeline + table_start(table, batch);
        FOR_EACH_ROW (const struct access, access, table, batch) {
            *position++ = access->touches_nothing ? NO_POSITION : graph_position(graph, batch, (int64_t)access->task);
            mix.has_unknown |= access->unknown;
            mix.has_maybe_atomic |= access->maybe_atomic;
        }
    }
    return mix;
}

static void ring_wrap_members(struct worker *worker, size_t batch)
{
    const struct graph *graph = &worker->graph;
    arrclear(worker->wrap_members);
    FOR_EACH_ROW (const struct task, task, &graph->trace->tasks, batch) {
        uint32_t position = task->wrap == NO_WRAP ? NO_POSITION : graph_position(graph, batch, (int64_t)task->id);
        if (position != NO_POSITION &&
            (!arrlenu(worker->wrap_members) || arrlast(worker->wrap_members).index != position))
            arrput(worker->wrap_members, ((struct keyed){(uint64_t)task->wrap, position, 0}));
    }
    sort_keyed(worker->wrap_members, arrlenu(worker->wrap_members));
    uint32_t **mates = &worker->walk.wrap_mates;
    FOR_EACH (member, worker->wrap_members) {
        for (uint32_t position = (uint32_t)arrlenu(*mates); position < graph->size; position++)
            arrput(*mates, position);
        if (member != worker->wrap_members && member[-1].key == member->key) {
            (*mates)[member->index] = (*mates)[member[-1].index];
            (*mates)[member[-1].index] = member->index;
        }
    }
}

/* A member may list the read of what its mate writes on chip, so a wrap's writes count from its first member on. */
static void advance_wrap_writes(const struct walk *walk, uint32_t *positions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = positions[i];
        if (walk->accesses[i].in_wrap && walk->accesses[i].kind != ACCESS_READ && own != NO_POSITION)
            for (uint32_t mate = walk->wrap_mates[own]; mate != own; mate = walk->wrap_mates[mate])
                positions[i] = LESSER(positions[i], mate);
    }
}

static bool wraps_may_hide_errors(const struct finding *findings, size_t first)
{
    bool has_wrap_warning = false;
    for (size_t i = first; i < arrlenu(findings); i++) {
        if (findings[i].doubt == DOUBT_NONE)
            return false;
        has_wrap_warning |= findings[i].doubt == DOUBT_WRAP;
    }
    return has_wrap_warning;
}

static void search_table(struct worker *worker, const struct table *table, uint32_t *timeline, struct access_mix mix,
                         bool decides_hazards)
{
    struct walk *walk = &worker->walk;
    struct stretch stretch = worker->graph.stretch;
    size_t first = table_start(table, stretch.first_batch);
    uint32_t count = (uint32_t)(table_start(table, stretch.first_batch + stretch.batch_count) - first);
    if (count == 0)
        return;
    uint32_t *positions = timeline + first;
    walk->accesses = table_rows(table, stretch.first_batch);
    walk->doubt = walk->trace->cells_are_by_instance ? DOUBT_CELLS_ONLY : DOUBT_NONE;

    for (size_t i = 0; walk->trace->cells_are_by_instance && i < stretch.batch_count; i++)
        find_unstitched_reads(&worker->reach, stretch.first_batch + i, timeline, &worker->findings);
    size_t found_before = arrlenu(worker->findings);
    if (decides_hazards)
        walk_pass(walk, PASS_CERTAIN, positions, count);
    if (walk->graph == &worker->graph && wraps_may_hide_errors(worker->findings, found_before))
        walk_pass(walk, PASS_EXHAUSTIVE, positions, count);
    if (decides_hazards && mix.has_maybe_atomic && walk->doubts_atomics)
        walk_pass(walk, PASS_MAYBE_ATOMIC, positions, count);
    if (decides_hazards && mix.has_unknown) {
        walk_pass(walk, PASS_UNKNOWN_FIRST, positions, count);
        walk_pass(walk, PASS_UNKNOWN_SECOND, positions, count);
    }
    if (arrlenu(walk->wrap_mates) && walk->graph == &worker->graph)
        advance_wrap_writes(walk, positions, count);
}

static const struct graph *without_edges(struct worker *worker)
{
    struct graph *edgeless = &worker->edgeless;
    edgeless->trace = worker->graph.trace;
    edgeless->stretch = worker->graph.stretch;
    edgeless->size = worker->graph.size;
    arrfill(edgeless->predecessor_starts, (size_t)edgeless->size + 1, 0);
    arrresize(edgeless->predecessors, 0);
    for (uint32_t position = (uint32_t)arrlenu(edgeless->chains); position < edgeless->size; position++)
        arrput(edgeless->chains, position);
    return edgeless;
}

static void search_stretch(struct team *team, struct worker *worker, struct stretch stretch)
{
    const struct trace *trace = team->trace;
    struct walk *walk = &worker->walk;
    graph_build(&worker->graph, trace, stretch, &worker->remarks);
    worker->task_count += worker->graph.task_count;
    /* A stretch that is most of the trace leaves the other threads idle, so it may use them itself. */
    unsigned jobs = rows_in(trace, stretch) > team->row_count / 2 ? trace->jobs : 1;
    if (!team->search->keeps_edges && arrlenu(team->search->stretches) == 1)
        table_free(&team->trace->edges);

    walk->trace = trace;
    walk->graph = team->search->take_dependences ? without_edges(worker) : &worker->graph;
    walk->may_skip_crowds = team->search->take_dependences != NULL;
    walk->complete_before = NO_POSITION;
    walk->reach = &worker->reach;
    walk->findings = &worker->findings;
    walk->doubts_atomics = team->search->doubts_atomics;
    arrclear(walk->wrap_mates);
    arrclear(walk->gates);
    for (size_t i = 0; i < stretch.batch_count; i++)
        ring_wrap_members(worker, stretch.first_batch + i);

    struct timeline timeline = team->search->timeline;
    struct access_mix cell_mix = place_accesses(&worker->graph, &trace->cells, timeline.cells);
    struct access_mix memory_mix = place_accesses(&worker->graph, &trace->memory, timeline.memory);
    if (stretch.batch_count == 1 && !team->search->take_dependences)
        graph_forget_ids(&worker->graph);

    reach_start(&worker->reach, walk->graph, jobs);
    arrfill(walk->last_on_chain, worker->graph.size, 0xFF);
    search_table(worker, &trace->cells, timeline.cells, cell_mix, !trace->cells_only_name_data);
    search_table(worker, &trace->memory, timeline.memory, memory_mix, true);
    if (team->search->take_dependences) {
        struct dependences dependences = {&worker->graph, worker->findings, walk->complete_before, timeline, jobs};
        team->search->take_dependences(team->search->context, (unsigned)(worker - team->workers), &dependences);
        arrclear(worker->findings);
    }
}

static void search_share(void *context, size_t share, unsigned worker)
{
    struct team *team = context;
    size_t rows = 0;
    for (size_t i = team->share_starts[share]; i < team->share_starts[share + 1]; i++) {
        search_stretch(team, &team->workers[worker], team->search->stretches[i]);
        rows += rows_in(team->trace, team->search->stretches[i]);
    }
    report_progress("checking", atomic_fetch_add(&team->rows_done, rows) + rows, team->row_count);
}

static void search_all(struct team *team)
{
    size_t count = arrlenu(team->search->stretches), rows = SHARE_ROWS;
    for (size_t i = 0; i < count; rows += rows_in(team->trace, team->search->stretches[i++]))
        if (rows >= SHARE_ROWS) {
            arrput(team->share_starts, i);
            rows = 0;
        }
    arrput(team->share_starts, count);
    report_progress("checking", 0, team->row_count);
    parallel_for(team->trace->jobs, arrlenu(team->share_starts) - 1, search_share, team);
}

static void release_worker(struct worker *worker)
{
    graph_release(&worker->graph);
    reach_release(&worker->reach);
    spine_release(&worker->walk.fitted);
    arrfree(worker->walk.last_on_chain);
    arrfree(worker->walk.weights);
    arrfree(worker->walk.gates);
    arrfree(worker->findings);
    arrfree(worker->remarks);
}

void find_hazards(struct trace *trace, struct hazard_search *search)
{
    search->timeline =
        (struct timeline){NEW_ARRAY(uint32_t, trace->cells.row_count), NEW_ARRAY(uint32_t, trace->memory.row_count)};
    struct team team = {.trace = trace,
                        .search = search,
                        .workers = NEW_ZEROED(struct worker, trace->jobs),
                        .row_count = rows_before(trace, arrlenu(trace->batches))};
    search_all(&team);
    for (struct worker *worker = team.workers; worker < team.workers + trace->jobs; worker++) {
        search->task_count += worker->task_count;
        arrappend(trace->remarks, worker->remarks, arrlenu(worker->remarks));
        if (search->findings) {
            arrappend(search->findings, worker->findings, arrlenu(worker->findings));
        } else {
            search->findings = worker->findings;
            worker->findings = NULL;
        }
        release_worker(worker);
    }
}
