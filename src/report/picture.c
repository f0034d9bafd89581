#include "report/picture.h"

#include "check/order/paths.h"
#include "check/regions/footprints.h"
#include "report/describe.h"

enum { MOST_NEIGHBOURS = 3, MOST_PARTS = 64 };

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

static json_t *json_of_numbers(const int64_t *numbers)
{
    json_t *array = made(json_array());
    FOR_EACH (number, numbers)
        append_value(array, json_integer(*number));
    return array;
}

/* Cells count from their slot's first. The page draws with numbers that may be rounded, and shows only `begin`. */
static json_t *json_of_region(struct region region, bool in_cells)
{
    struct filler filler = fill_object(json_object());
    fill_hex(&filler, "begin", in_cells ? (uint32_t)region.begin : region.begin);
    fill_hex(&filler, "run", region.run);
    json_t *levels = region.level_count ? fill_array(&filler, "levels") : NULL;
    for (uint32_t i = 0; i < region.level_count; i++)
        append_value(levels, json_pack("[ff]", (double)region.levels[i].stride, (double)region.levels[i].count));
    return filler.object;
}

static void add_neighbours(struct painter *painter, const struct figure *figure, uint32_t node, enum side side)
{
    struct filler task = {figure->object, NULL};
    json_t *list = fill_array(&task, side == BEFORE ? "before" : "after");
    FOR_EACH (hop, neighbours_of(&painter->paths, node, side, MOST_NEIGHBOURS)) {
        int64_t id = graph_task(&painter->paths.graph, hop->node);
        struct filler neighbour = fill_object(json_object());
        append_value(list, neighbour.object);
        fill_number(&neighbour, "task", id);
        fill_text(&neighbour, "name", describe_task(&painter->texts, painter->trace, figure->batch, id, NULL).name);
        fill_text(&neighbour, "kind", painter->trace->edge_kinds[hop->kind]);
    }
    if (painter->paths.is_cut)
        fill_value(&task, side == BEFORE ? "moreBefore" : "moreAfter", json_true());
}

static bool is_same_use(const struct trace *trace, const struct access *a, const struct access *b)
{
    return a->kind == b->kind && a->unknown == b->unknown &&
           (a->is_cell ? access_slot(a) == access_slot(b) : same_allocation(trace, a, b));
}

/* The finding's own access comes first, so that it is never left out. */
static void add_parts(struct painter *painter, const struct figure *figure)
{
    const struct access *own = figure->access;
    struct filler task = {figure->object, NULL};
    json_t *parts = fill_array(&task, "parts");
    append_value(parts, json_of_region(access_region(painter->trace, own), own->is_cell));
    if (own->unknown)
        fill_value(&task, "unknown", json_true());
    struct footprint footprint = footprint_of(&painter->footprints, figure->task, own->is_cell);
    for (const struct touch *touch = footprint.first; touch < footprint.end; touch++) {
        if (touch->access == own || !is_same_use(painter->trace, touch->access, own))
            continue;
        if (json_array_size(parts) == MOST_PARTS) {
            fill_value(&task, "moreParts", json_true());
            return;
        }
        append_value(parts, json_of_region(access_region(painter->trace, touch->access), own->is_cell));
    }
}

static void paint_batch(struct painter *painter, const struct figure *first, const struct figure *end)
{
    key_index_clear(&painter->tasks);
    for (const struct figure *figure = first; figure < end; figure++)
        key_index_add(&painter->tasks, (uint64_t)figure->task);
    key_index_seal(&painter->tasks);
    index_footprints(&painter->footprints, painter->trace, first->batch, &painter->tasks);
    paths_place(&painter->paths, painter->trace, first->batch);
    paths_link(&painter->paths);

    for (const struct figure *figure = first; figure < end; figure++) {
        uint32_t node = graph_node(&painter->paths.graph, figure->batch, figure->task);
        if (node != NO_RANK) {
            add_neighbours(painter, figure, node, BEFORE);
            add_neighbours(painter, figure, node, AFTER);
        }
        if (figure->access)
            add_parts(painter, figure);
    }
}

static void fill_allocations(struct filler *data, const struct trace *trace, const struct access *first,
                             const struct access *second)
{
    struct region a = access_allocation(trace, first), b = access_allocation(trace, second);
    fill_hex(data, "base", LESSER(a.begin, b.begin));
    fill_hex(data, "end", GREATER(a.begin + a.span, b.begin + b.span));
    const struct view *view = first->has_view ? access_view(trace, first) : access_view(trace, second);
    if (view && same_allocation(trace, first, second))
        fill_number(data, "elementBytes", view->element_bytes);
}

static void add_data(json_t *object, const struct trace *trace, const struct finding *finding)
{
    const struct access *second = finding->second_access, *first = finding->first_access;
    struct filler data = fill_child(&(struct filler){object, NULL}, "data");
    if (!second->is_cell)
        fill_allocations(&data, trace, first ? first : second, second);
    const struct slot *slot = trace_slot(trace, finding->slot);
    if (slot) {
        fill_number(&data, "cellCount", slot->cell_count);
        fill_value(&data, "cellShape", json_of_numbers(slot->cell_shape));
        fill_value(&data, "tensorShape", json_of_numbers(slot->tensor_shape));
    }

    /* What is surely at fault, even where the page has too many runs to work it out. */
    json_t *faulty = fill_array(&data, "faulty");
    struct cell_run *cells = NULL;
    struct region shared = access_region(trace, second);
    if (second->is_cell)
        add_finding_cells(finding, &cells);
    else if (!first || regions_overlap(access_region(trace, first), shared, MAX_COMPARED_RUNS, &shared) == OVERLAPPING)
        append_value(faulty, json_of_region(shared, false));
    tidy_cells(cells);
    for (size_t i = 0; i < LESSER(arrlenu(cells), MOST_PARTS); i++)
        append_value(faulty, json_of_region(one_run(cells[i].first, 1ULL + cells[i].last - cells[i].first), true));
    arrfree(cells);
}

void add_pictures(const struct outcome *outcome, const uint32_t *indexes, json_t *objects)
{
    struct figure *figures = NULL;
    for (size_t i = 0; i < arrlenu(indexes); i++) {
        const struct finding *finding = &outcome->findings[indexes[i]];
        json_t *object = json_array_get(objects, i);
        const struct figure both[] = {
            {finding->first_batch, first_task(finding), finding->first_access, json_object_get(object, "first")},
            {finding->batch, second_task(finding), finding->second_access, json_object_get(object, "second")}};
        for (size_t j = 0; j < COUNT_OF(both); j++)
            if (both[j].task != NO_TASK)
                arrput(figures, both[j]);
        if (finding->second_access)
            add_data(object, outcome->trace, finding);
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
