#include "report/picture.h"

#include "check/order/paths.h"
#include "check/rules/lifetime_words.h"
#include "check/stretches.h"
#include "report/describe_task.h"
#include "report/picture_data.h"

enum { MOST_NEIGHBOURS = 3 };

/* One of a finding's two tasks. */
struct figure {
    uint64_t batch;
    int64_t task;
    const struct access *access;
    json_t *object;
};

struct painter {
    const struct trace *trace;
    struct paths paths;
    struct footprints footprints;
    struct key_index tasks;
    struct task_texts texts;
};

static void add_neighbour(struct painter *painter, json_t *list, const struct hop *hop)
{
    const struct graph *graph = &painter->paths.graph;
    struct party party = {graph_batch(graph, hop->node), graph_task(graph, hop->node), NULL};
    depv_finding_task task = describe_task(&painter->texts, painter->trace, party.batch, party.task, NULL);
    const depv_finding_place *place = describe_place(&painter->texts, painter->trace, party, &task);
    struct filler neighbour = fill_object(json_object());
    append_value(list, neighbour.object);
    fill_number(&neighbour, "task", task.id);
    fill_number(&neighbour, "batch", task.batch);
    if (place->in_job)
        fill_number(&neighbour, "rank", place->rank);
    fill_text(&neighbour, "name", task.name);
    fill_text(&neighbour, "source", task.source);
    fill_text(&neighbour, "iteration", place->iteration);
    fill_text(&neighbour, "streamName", place->stream);
    fill_text(&neighbour, "kind", hop_kind(&painter->paths, hop));
}

static void add_neighbours(struct painter *painter, const struct figure *figure, uint32_t node, enum side side)
{
    struct filler task = {figure->object, NULL};
    json_t *list = fill_array(&task, side == BEFORE ? "before" : "after");
    FOR_EACH (hop, neighbours_of(&painter->paths, node, side, MOST_NEIGHBOURS))
        add_neighbour(painter, list, hop);
    if (painter->paths.is_cut)
        fill_value(&task, side == BEFORE ? "moreBefore" : "moreAfter", json_true());
}

/* Signals lead from batch to batch and from rank to rank, so with those one graph serves the whole stretch. */
static void link_batch(struct painter *painter, uint32_t batch)
{
    struct stretch linked = painter->paths.graph.stretch;
    if (batch - linked.first_batch < linked.batch_count)
        return;
    if (painter->trace->signal_uses.row_count)
        paths_place_stretch(&painter->paths, painter->trace, stretch_around(painter->trace, batch));
    else
        paths_place(&painter->paths, painter->trace, batch);
    paths_link(&painter->paths);
}

static void paint_batch(struct painter *painter, const struct figure *first, const struct figure *end)
{
    key_index_clear(&painter->tasks);
    for (const struct figure *figure = first; figure < end; figure++)
        key_index_add(&painter->tasks, (uint64_t)figure->task);
    key_index_seal(&painter->tasks);
    index_footprints(&painter->footprints, painter->trace, first->batch, &painter->tasks);
    link_batch(painter, (uint32_t)first->batch);

    for (const struct figure *figure = first; figure < end; figure++) {
        uint32_t node = graph_node(&painter->paths.graph, figure->batch, figure->task);
        if (node != NO_RANK) {
            add_neighbours(painter, figure, node, BEFORE);
            add_neighbours(painter, figure, node, AFTER);
        }
        if (figure->access)
            add_parts(figure->object, &painter->footprints, figure->access);
    }
}

static void add_figure(struct figure **figures, struct party party, json_t *object)
{
    if (object && party.task != NO_TASK && party.batch != NO_BATCH)
        arrput(*figures, ((struct figure){party.batch, party.task, party.access, object}));
}

static void add_sketch(json_t *object, const struct flaw *flaw)
{
    static const char *const states[] = {
        [EDGE_IS_SOUND] = "sound", [EDGE_IS_MISSING] = "missing", [EDGE_IS_WRONG] = "wrong"};
    struct sketched_edge *edges = NULL;
    flaw->kind->sketch(flaw, &edges);
    json_t *sketch = edges ? fill_array(&(struct filler){object, NULL}, "sketch") : NULL;
    FOR_EACH (edge, edges)
        append_value(sketch, json_pack("{ssssssss}", "from", edge->from, "to", edge->to, "label", edge->label, "state",
                                       states[edge->state]));
}

void add_pictures(const struct outcome *outcome, const uint32_t *indexes, json_t *objects)
{
    struct figure *figures = NULL;
    for (size_t i = 0; i < arrlenu(indexes); i++) {
        const struct finding *finding = &outcome->findings[indexes[i]];
        json_t *object = json_array_get(objects, i);
        struct topic topic = finding_topic(outcome->trace, finding);
        add_data(object, outcome->trace, finding);
        if (finding_flaw(finding) && finding->flaw->kind->sketch)
            add_sketch(object, finding->flaw);
        if (!json_object_get(object, "steps")) {
            add_figure(&figures, topic.first, json_object_get(object, "first"));
            add_figure(&figures, topic.second, json_object_get(object, "second"));
        }
    }
    if (!figures)
        return;
    sort_records(figures, arrlenu(figures), sizeof *figures, leading_key, NULL);

    struct painter painter = {.trace = outcome->trace, .tasks.low_bits = outcome->trace->op_bits};
    for (const struct figure *first = figures, *end = figures; first <= &arrlast(figures); first = end) {
        while (end <= &arrlast(figures) && end->batch == first->batch)
            end++;
        paint_batch(&painter, first, end);
    }
    graph_release(&painter.paths.graph);
}

bool lacks_order(const struct finding *finding)
{
    if (!finding_flaw(finding))
        return finding->first_access != NULL;
    if (finding->flaw->kind == &lifetime_kinds[SECOND_FREE] ||
        finding->flaw->kind == &lifetime_kinds[REUSE_WITHOUT_FREE])
        return false;
    return first_task(finding) != NO_TASK && second_task(finding) != NO_TASK &&
           (finding->rule == DEPV_RULE_USE_AFTER_FREE || finding->rule == DEPV_RULE_USE_BEFORE_ALLOCATION ||
            finding->rule == DEPV_RULE_WRITE_AFTER_WRITE || finding->rule == DEPV_RULE_LOST_SIGNAL);
}
