#include "check/hazards.h"

#include "check/order/unseen.h"
#include "check/stretches.h"

enum { FLOOD_DEGREE = 2 };

struct worker {
    struct graph graph, certain_graph;
    struct reach possible, certain;
    struct search search;
    uint64_t task_count;
    bool was_sampled;
    char gap[CACHE_LINE];
};

struct team {
    struct trace *trace;
    struct hazard_search *search;
    struct worker *workers;
};

static void search_stretch(void *context, unsigned number, struct stretch stretch, unsigned jobs)
{
    struct team *team = context;
    struct trace *trace = team->trace;
    struct hazard_search *search = team->search;
    struct worker *worker = &team->workers[number];
    graph_build(&worker->graph, trace, stretch);
    bool is_doubtful = worker->graph.has_uncertain_edges;
    if (is_doubtful) {
        graph_build(&worker->certain_graph, trace, stretch);
        graph_keep_certain(&worker->certain_graph);
        reach_start(&worker->certain, &worker->certain_graph, jobs);
    }
    worker->task_count += worker->graph.task_count;
    place_accesses(&worker->search, &worker->graph);
    if (!search->keeps_edges && stretch.batch_count == arrlenu(trace->batches))
        table_free(&trace->edges);
    reach_start(&worker->possible, &worker->graph, jobs);
    if (search->visit_stretch)
        search->visit_stretch(search->context, number, &worker->possible, search->timeline, false);
    if (search->visit_stretch && is_doubtful)
        search->visit_stretch(search->context, number, &worker->certain, search->timeline, true);
    if (stretch.batch_count == 1)
        graph_forget_ids(&worker->graph);

    size_t known = arrlenu(worker->search.findings);
    search_hazards(&worker->search, &worker->possible, is_doubtful ? &worker->certain : &worker->possible);
    for (; (trace->is_unclosed || trace->doubts.other_rank) && known < arrlenu(worker->search.findings); known++) {
        struct finding *finding = &worker->search.findings[known];
        if (!finding->doubt)
            finding->doubt =
                doubt_of_unseen_order(&worker->graph, timeline_position(trace, search->timeline, finding->first_access),
                                      timeline_position(trace, search->timeline, finding->second_access));
    }
    worker->was_sampled |= worker->search.sampled_from != NO_POSITION;
}

void find_hazards(struct trace *trace, struct hazard_search *search)
{
    search->timeline = new_timeline(trace);
    struct team team = {trace, search, NEW_ZEROED(struct worker, trace->jobs)};
    for (struct worker *worker = team.workers; worker < team.workers + trace->jobs; worker++)
        worker->search = (struct search){search->timeline, search->acceptance, FLOOD_DEGREE};
    visit_stretches(trace, search_stretch, &team);
    for (struct worker *worker = team.workers; worker < team.workers + trace->jobs; worker++) {
        graph_release(&worker->graph);
        graph_release(&worker->certain_graph);
        reach_release(&worker->possible);
        reach_release(&worker->certain);
        search->task_count += worker->task_count;
        search->was_sampled |= worker->was_sampled;
        arrmove(search->findings, worker->search.findings);
        search_release(&worker->search);
    }
}
