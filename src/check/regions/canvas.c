#include "check/regions/canvas.h"

enum { STRIPS_PER_STEP = 16 };

enum stage { LIST_ROWS, LIST_EDGES, PAINT };

/* Rows that no region tells apart make a band. Bands are laid end to end, so a strip is a range of band * pitch +
 * column, and the ends of all strips cut that line into pieces. */
struct painter {
    struct canvas *canvas;
    const struct canvas_job *job;
    uint64_t origin, pitch; /* pitch 0: one endless row */
    enum stage stage;
    bool step_paints, step_met_paint;
    int64_t strips_left, bare_pieces_left;
};

static uint32_t next_bare(uint32_t *next, uint32_t piece)
{
    while (next[piece] != piece)
        piece = next[piece] = next[next[piece]];
    return piece;
}

static void add_bare_part(struct painter *painter, struct bare_part part)
{
    struct bare_part **parts = &painter->canvas->parts, *last = arrlenu(*parts) ? &arrlast(*parts) : NULL;
    if (last && last->rows.count == 1 && part.rows.count == 1 && last->begin + last->run == part.begin)
        last->run += part.run;
    else if (last && painter->pitch && last->run == part.run &&
             last->begin + last->rows.count * painter->pitch == part.begin)
        last->rows.count += part.rows.count;
    else
        arrput(*parts, part);
}

static void add_bare_strip(struct painter *painter, uint64_t begin, uint64_t end)
{
    const uint64_t *rows = painter->canvas->rows.keys, pitch = painter->pitch;
    if (!pitch)
        add_bare_part(painter, (struct bare_part){begin, end - begin, {0, 1}});
    while (pitch && begin < end) {
        uint64_t band = begin / pitch, column = begin % pitch, columns = LESSER(end - begin, pitch - column);
        uint64_t bands = columns == pitch ? (end - begin) / pitch : 1, row_count = rows[band + bands] - rows[band];
        uint64_t address = painter->origin + rows[band] * pitch + column;
        add_bare_part(painter, columns == pitch ? (struct bare_part){address, row_count * pitch, {pitch, 1}}
                                                : (struct bare_part){address, columns, {pitch, row_count}});
        begin += columns * bands;
    }
}

/* Once too many bare pieces have been seen, each step is told of one. */
static void look_at_pieces(struct painter *painter, uint32_t piece, uint32_t last)
{
    struct canvas *canvas = painter->canvas;
    while (piece < last && (painter->bare_pieces_left > 0 || !arrlenu(canvas->parts))) {
        uint32_t first = next_bare(canvas->next_bare, piece);
        painter->step_met_paint |= first > piece;
        if (first >= last)
            return;
        piece = first + 1;
        while (piece < last && canvas->next_bare[piece] == piece && --painter->bare_pieces_left > 0)
            piece++;
        painter->bare_pieces_left--;
        add_bare_strip(painter, canvas->edges.keys[first], canvas->edges.keys[piece]);
    }
    painter->step_met_paint |= piece < last;
}

static void take_strip(struct painter *painter, uint64_t begin, uint64_t end)
{
    struct canvas *canvas = painter->canvas;
    if (painter->stage == LIST_EDGES) {
        painter->strips_left--;
        key_index_add(&canvas->edges, begin);
        key_index_add(&canvas->edges, end);
        return;
    }
    uint32_t piece = key_index_rank(&canvas->edges, begin), last = key_index_rank(&canvas->edges, end);
    if (!painter->step_paints)
        look_at_pieces(painter, piece, last);
    while (painter->step_paints && (piece = next_bare(canvas->next_bare, piece)) < last)
        canvas->next_bare[piece] = piece + 1;
}

static void take_rectangle(struct painter *painter, uint64_t row, uint64_t rows, uint64_t column, uint64_t columns)
{
    struct key_index *row_edges = &painter->canvas->rows;
    uint64_t pitch = painter->pitch;
    if (painter->stage == LIST_ROWS) {
        painter->strips_left--;
        key_index_add(row_edges, row);
        key_index_add(row_edges, row + rows);
        return;
    }
    uint64_t band = key_index_rank(row_edges, row), end = key_index_rank(row_edges, row + rows);
    if (columns == pitch)
        take_strip(painter, band * pitch, end * pitch);
    for (; columns < pitch && band < end && painter->strips_left >= 0; band++)
        take_strip(painter, band * pitch + column, band * pitch + column + columns);
}

static void take_region(struct painter *painter, struct region region)
{
    uint64_t pitch = painter->pitch;
    if (!pitch) {
        take_strip(painter, region.begin, region.begin + region.run);
        return;
    }
    uint64_t row = (region.begin - painter->origin) / pitch, column = (region.begin - painter->origin) % pitch;
    struct level outer = outer_level(region);
    if (region.run <= pitch - column && (!region.level_count || (region.level_count == 1 && outer.stride == pitch))) {
        take_rectangle(painter, row, outer.count, column, region.run);
    } else if (region.level_count) {
        for (uint64_t i = 0; i < outer.count && painter->strips_left >= 0; i++)
            take_region(painter, region_slice(region, i));
    } else {
        uint64_t rest = region.run - (pitch - column);
        take_rectangle(painter, row, 1, column, pitch - column);
        if (rest / pitch)
            take_rectangle(painter, row + 1, rest / pitch, 0, pitch);
        if (rest % pitch)
            take_rectangle(painter, row + 1 + rest / pitch, 1, 0, rest % pitch);
    }
}

static bool run_stage(struct painter *painter, enum stage stage)
{
    const struct canvas_job *job = painter->job;
    painter->stage = stage;
    painter->bare_pieces_left = painter->strips_left = MAX_COMPARED_RUNS + STRIPS_PER_STEP * (int64_t)job->step_count;
    for (const struct keyed *step = job->steps; step < job->steps + job->step_count; step++) {
        painter->step_paints = step->key & 1;
        painter->step_met_paint = false;
        arrclear(painter->canvas->parts);
        take_region(painter, access_region(job->trace, &job->accesses[step->index]));
        if (arrlenu(painter->canvas->parts))
            job->take_bare(job->context, step, painter->canvas->parts, !painter->step_met_paint);
    }
    return painter->strips_left >= 0;
}

/* The pitch that most regions have, if any has a majority. */
static void choose_pitch(struct painter *painter)
{
    const struct canvas_job *job = painter->job;
    size_t lead = 0;
    painter->origin = UINT64_MAX;
    for (size_t i = 0; i < job->step_count; i++) {
        const struct access *access = &job->accesses[job->steps[i].index];
        struct region region = access_region(job->trace, access);
        painter->origin = LESSER(painter->origin, LESSER(region.begin, access_allocation(job->trace, access).begin));
        if (!region.level_count)
            continue;
        if (lead == 0)
            painter->pitch = region.levels[0].stride;
        lead = region.levels[0].stride == painter->pitch ? lead + 1 : lead - 1;
    }
}

bool find_bare_parts(struct canvas *canvas, const struct canvas_job *job)
{
    struct painter painter = {canvas, job};
    key_index_clear(&canvas->rows);
    key_index_clear(&canvas->edges);
    canvas->edges.low_bits = CELL_BITS;
    choose_pitch(&painter);
    if (painter.pitch && !run_stage(&painter, LIST_ROWS))
        return false;
    key_index_seal(&canvas->rows);
    if (!run_stage(&painter, LIST_EDGES))
        return false;
    key_index_seal(&canvas->edges);
    arrresize(canvas->next_bare, arrlenu(canvas->edges.keys));
    for (uint32_t piece = 0; piece < arrlenu(canvas->next_bare); piece++)
        canvas->next_bare[piece] = piece;
    return run_stage(&painter, PAINT);
}

void canvas_release(struct canvas *canvas)
{
    key_index_free(&canvas->rows);
    key_index_free(&canvas->edges);
    arrfree(canvas->next_bare);
    arrfree(canvas->parts);
}
