#include "trace/cut.h"

/* Only slices that overlap each other can cross a border in such numbers. */
enum { MAX_CUT_SLICES = 1 << 12 };

struct window {
    struct cutter *cutter;
    uint64_t begin, end;
    struct destination destination;
    int steps_left;
};

static struct access *memory_row(const struct trace *trace, size_t row)
{
    return (struct access *)trace->memory.bytes + row;
}

void begin_cut(struct cutter *cutter, size_t row)
{
    const struct trace *trace = cutter->trace;
    const struct access *access = memory_row(trace, row);
    struct region whole = access_allocation(trace, access);
    cutter->row = row;
    cutter->first_added = trace->memory.row_count;
    cutter->piece_count = 0;
    cutter->access = *access;
    cutter->view = access->has_view ? *access_view(trace, access) : (struct view){whole.begin, region_end(whole)};
    cutter->region = access_region(trace, access);
    /* The views move as pieces add to them. */
    for (uint32_t i = 0; i < cutter->region.level_count; i++)
        cutter->levels[i] = cutter->region.levels[i];
    cutter->region.levels = cutter->levels;
}

static void keep(const struct window *window, struct region region, bool is_guess)
{
    struct cutter *cutter = window->cutter;
    struct trace *trace = cutter->trace;
    struct access piece = cutter->access;
    struct view view = cutter->view;
    view.base = GREATER(view.base, window->begin) - window->destination.origin;
    view.end = LESSER(view.end, window->end) - window->destination.origin;
    region.begin -= window->destination.origin;
    piece.unknown |= is_guess;
    piece.uncertain |= is_guess;
    cutter->views.words = trace->views;
    place_access(&cutter->views, &piece, &view, region, false);
    trace->views = cutter->views.words;

    size_t row = cutter->piece_count++ ? trace->memory.row_count : cutter->row;
    if (row == trace->memory.row_count) {
        table_require_room(&trace->memory, 1);
        table_mark(&trace->memory, table_seq_of(&trace->memory, cutter->row), 0);
        TABLE_ADD(&trace->memory, struct access) = piece;
        arrput(trace->memory_spaces, 0);
        arrput(trace->memory_allocations, 0);
    }
    *memory_row(trace, row) = piece;
    trace->memory_spaces[row] = window->destination.space;
    trace->memory_allocations[row] = window->destination.allocation;
}

static void keep_slices(const struct window *window, struct region region, uint64_t first, uint64_t count)
{
    struct level levels[MAX_TENSOR_DIMS];
    struct region kept = region_slice(region, first);
    if (count > 1) {
        memcpy(levels, region.levels, region.level_count * sizeof *levels);
        levels[kept.level_count++].count = count;
        kept.span += (count - 1) * outer_level(region).stride;
        kept.levels = levels;
    }
    keep(window, kept, false);
}

/* The slices that lie inside make one piece, and each that crosses a border is cut in turn. */
static void clip(struct window *window, struct region region)
{
    uint64_t begin = GREATER(region.begin, window->begin), end = LESSER(region_end(region), window->end);
    if (begin >= end || window->steps_left < 0)
        return;
    if (!region.level_count) {
        keep(window, one_run(begin, end - begin), false);
        return;
    }
    struct level outer = outer_level(region);
    uint64_t slice_span = region_slice(region, 0).span, skipped = begin - region.begin, reached = end - region.begin;
    uint64_t index = skipped < slice_span ? 0 : (skipped - slice_span) / outer.stride + 1;
    while (index < outer.count && index * outer.stride < reached && --window->steps_left >= 0) {
        uint64_t start = index * outer.stride, count = 1;
        if (start >= skipped && slice_span <= reached - start) {
            count += (reached - start - slice_span) / outer.stride;
            keep_slices(window, region, index, count);
        } else {
            clip(window, region_slice(region, index));
        }
        index += count;
    }
}

bool cut_piece(struct cutter *cutter, uint64_t begin, uint64_t end, struct destination destination)
{
    size_t count_before = cutter->piece_count;
    struct window window = {cutter, begin, end, destination, MAX_CUT_SLICES};
    clip(&window, cutter->region);
    if (window.steps_left < 0) {
        begin = GREATER(begin, cutter->region.begin);
        keep(&window, one_run(begin, LESSER(end, region_end(cutter->region)) - begin), true);
    }
    return cutter->piece_count > count_before;
}

/* An access to some part of a region may leave any one piece of it untouched. */
void end_cut(struct cutter *cutter)
{
    const struct trace *trace = cutter->trace;
    if (!cutter->access.unknown || cutter->piece_count < 2)
        return;
    memory_row(trace, cutter->row)->uncertain = true;
    for (size_t row = cutter->first_added; row < trace->memory.row_count; row++)
        memory_row(trace, row)->uncertain = true;
}

void add_use_of_row(struct trace *trace, size_t row, uint32_t allocation, enum lifetime_operation operation)
{
    table_mark(&trace->lifetime_events, table_seq_of(&trace->memory, row), 0);
    add_use_of_access(&trace->lifetime_events, memory_row(trace, row), allocation, operation);
}
