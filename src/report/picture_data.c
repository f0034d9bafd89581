#include "report/picture_data.h"

#include "check/regions/canvas.h"
#include "load/accesses.h"
#include "trace/names.h"

#include <inttypes.h>

enum { MOST_PIECES = 128 };

/* A list of regions, in which equal runs at equal distances become one: every other cell, say. */
struct pieces {
    json_t *list;
    bool in_cells, is_cut;
    struct region pending;
    struct level repeats; /* of `pending` */
};

/* Cells count from their slot's first. */
static void flush_piece(struct pieces *pieces)
{
    struct region region = pieces->pending;
    struct level repeats = pieces->repeats;
    pieces->repeats.count = 0;
    pieces->is_cut |= repeats.count && json_array_size(pieces->list) == MOST_PIECES;
    if (!repeats.count || pieces->is_cut)
        return;
    if (repeats.count > 1) {
        region.levels = &repeats;
        region.level_count = 1;
    }
    struct filler filler = fill_object(json_object());
    append_value(pieces->list, filler.object);
    fill_hex(&filler, "begin", pieces->in_cells ? (uint32_t)region.begin : region.begin);
    fill_hex(&filler, "run", region.run);
    json_t *levels = region.level_count ? fill_array(&filler, "levels") : NULL;
    for (uint32_t i = 0; i < region.level_count; i++)
        append_value(levels, json_pack("[ff]", (double)region.levels[i].stride, (double)region.levels[i].count));
}

static void add_piece(struct pieces *pieces, struct region region)
{
    struct region pending = pieces->pending;
    uint64_t count = pieces->repeats.count, distance = region.begin - pending.begin;
    if (count && !pending.level_count && !region.level_count && region.run == pending.run &&
        region.begin > pending.begin && (count == 1 || distance == count * pieces->repeats.stride)) {
        pieces->repeats = (struct level){.stride = distance / count, .count = count + 1};
        return;
    }
    flush_piece(pieces);
    pieces->pending = region;
    pieces->repeats.count = 1;
}

static void end_pieces(struct pieces *pieces, struct filler *owner, const char *key_if_cut)
{
    flush_piece(pieces);
    if (pieces->is_cut)
        fill_value(owner, key_if_cut, json_true());
}

static bool is_same_use(const struct trace *trace, const struct access *a, const struct access *b)
{
    return a->kind == b->kind && a->unknown == b->unknown && access_space(trace, a) == access_space(trace, b) &&
           (a->is_cell ? access_slot(a) == access_slot(b) : same_allocation(trace, a, b));
}

/* The finding's own access comes first, so that it is never left out. */
void add_parts(json_t *task_object, const struct footprints *footprints, const struct access *own)
{
    const struct trace *trace = footprints->trace;
    struct filler task = {task_object, NULL};
    struct pieces parts = {fill_array(&task, "parts"), own->is_cell};
    add_piece(&parts, access_region(trace, own));
    struct footprint footprint = footprint_of(footprints, (int64_t)own->task, own->is_cell);
    for (const struct touch *touch = footprint.first; touch < footprint.end && !parts.is_cut; touch++)
        if (touch->access != own && is_same_use(trace, touch->access, own))
            add_piece(&parts, access_region(trace, touch->access));
    end_pieces(&parts, &task, "moreParts");
    if (own->unknown)
        fill_value(&task, "unknown", json_true());
}

static json_t *json_of_numbers(const int64_t *numbers)
{
    json_t *array = made(json_array());
    FOR_EACH (number, numbers)
        append_value(array, json_integer(*number));
    return array;
}

static struct region hull_of(struct region a, struct region b)
{
    uint64_t begin = LESSER(a.begin, b.begin);
    return one_run(begin, GREATER(a.begin + a.span, b.begin + b.span) - begin);
}

/* The buffer, whose offsets the headline gives, or else the memory that the row names. */
static struct region extent_of(const struct trace *trace, struct party party, struct buffer buffer)
{
    struct region own = access_allocation(trace, party.access);
    uint64_t end = buffer.shared       ? buffer.shared->size
                   : buffer.range      ? buffer.range->end
                   : buffer.allocation ? buffer.allocation->end
                                       : 0;
    return buffer.is_known ? hull_of(own, one_run(buffer.origin, end - buffer.origin)) : own;
}

static void fill_memory(struct filler *data, const struct trace *trace, struct party first, struct party second)
{
    struct buffer buffer = buffer_of(trace, first);
    struct region extent = hull_of(extent_of(trace, first, buffer), extent_of(trace, second, buffer_of(trace, second)));
    fill_hex(data, "base", extent.begin);
    fill_hex(data, "end", extent.begin + extent.span);
    if (buffer.is_known && buffer.origin == extent.begin)
        fill_text(data, "name", buffer.name ? buffer.name : buffer.shared ? "the shared range" : "");
    const struct view *view = access_view(trace, first.access->has_view ? first.access : second.access);
    if (view && same_allocation(trace, first.access, second.access))
        fill_number(data, "elementBytes", view->element_bytes);
    const struct vocabulary *vocabulary = vocabulary_of(trace);
    uint64_t row_bytes = vocabulary->row_bytes ? vocabulary->row_bytes(trace, first) : 0;
    if (row_bytes && access_allocation(trace, first.access).begin == extent.begin)
        fill_number(data, "rowBytes", (int64_t)row_bytes);
}

static void add_bare_parts(struct pieces *faulty, const struct bare_part *parts)
{
    FOR_EACH (part, parts)
        add_piece(faulty, bare_region(part));
    flush_piece(faulty);
    faulty->is_cut = arrlenu(parts) >= MAX_BARE_PARTS;
}

/* What is surely at fault, even where the page has too many pieces to work it out. */
static void fill_faulty(struct filler *data, const struct trace *trace, const struct finding *finding,
                        const struct access *first, const struct access *second)
{
    struct pieces faulty = {fill_array(data, "faulty"), second->is_cell};
    struct cell_run *cells = NULL;
    struct region shared = access_region(trace, second);
    if (second->is_cell)
        add_finding_cells(trace, finding, &cells);
    else if (finding->rule == DEPV_RULE_UNWRITTEN_READ && finding->bare_parts)
        add_bare_parts(&faulty, finding->bare_parts);
    else if (first == second ||
             regions_overlap(access_region(trace, first), shared, MAX_COMPARED_RUNS, &shared) == OVERLAPPING)
        add_piece(&faulty, shared);
    tidy_cells(cells);
    FOR_EACH (run, cells)
        add_piece(&faulty, one_run(run->first, 1ULL + run->last - run->first));
    end_pieces(&faulty, data, "moreFaulty");
    arrfree(cells);
}

static void add_bound(json_t *bounds, const char *name, int64_t size, int64_t first, int64_t length)
{
    struct filler bound = fill_object(json_object());
    append_value(bounds, bound.object);
    fill_text(&bound, "name", name);
    fill_text(&bound, "size", mem_printf("%" PRId64, size));
    fill_text(&bound, "first", mem_printf("%" PRId64, first));
    fill_text(&bound, "length", mem_printf("%" PRId64, length));
}

static void fill_bounds(struct filler *filler, const struct flaw *flaw, const struct slot *slot)
{
    if (flaw->kind == &cell_past_grid && slot)
        add_bound(fill_array(filler, "bounds"), "cells", slot->cell_count, flaw->number, 1);
    if (flaw->kind != &view_past_tensor)
        return;
    const struct stray_view *view = flaw->detail;
    const int64_t *offset = view->lists, *shape = offset + view->rank, *size = shape + view->rank;
    json_t *bounds = fill_array(filler, "bounds");
    for (uint64_t i = 0; i < view->rank; i++)
        add_bound(bounds,
                  view->rank != 2 ? mem_printf("dimension %" PRIu64, i)
                  : i             ? "columns"
                                  : "rows",
                  size[i], offset[i], shape[i]);
}

void add_data(json_t *finding_object, const struct trace *trace, const struct finding *finding)
{
    struct filler filler = {finding_object, NULL};
    const struct slot *slot =
        finding->slot == NO_SLOT ? NULL : trace_slot(rank_trace(trace, finding->batch), finding->slot);
    if (finding_flaw(finding))
        fill_bounds(&filler, finding->flaw, slot);
    struct topic topic = finding_topic(trace, finding);
    struct party first = topic.first.access ? topic.first : topic.second;
    struct party second = topic.second.access ? topic.second : topic.first;
    if (!second.access)
        return;

    struct filler data = fill_child(&filler, "data");
    if (!second.access->is_cell)
        fill_memory(&data, trace, first, second);
    if (slot) {
        fill_number(&data, "cellCount", slot->cell_count);
        fill_value(&data, "cellShape", json_of_numbers(slot->cell_shape));
        fill_value(&data, "tensorShape", json_of_numbers(slot->tensor_shape));
    }
    fill_faulty(&data, trace, finding, first.access, second.access);
}
