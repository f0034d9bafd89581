#include "check/regions/canvas.h"

enum { STRIPS_PER_STEP = 16 };

enum stage { LIST_ROWS, LIST_EDGES, PAINT };

struct canvas {
    const struct canvas_job *job;
    uint64_t origin, pitch; /* pitch 0: one endless row */
    struct key_index rows, edges;
    uint32_t *next_bare; /* by piece: itself, or a later one */
    enum stage stage;
    const struct keyed *step;
    bool step_is_read, step_was_reported;
    int64_t strips_left, reports_left;
};

static uint32_t next_bare(uint32_t *next, uint32_t piece)
{
    while (next[piece] != piece)
        piece = next[piece] = next[next[piece]];
    return piece;
}

static void take_strip(struct canvas *canvas, uint64_t begin, uint64_t end)
{
    if (canvas->stage == LIST_EDGES) {
        canvas->strips_left--;
        key_index_add(&canvas->edges, begin);
        key_index_add(&canvas->edges, end);
        return;
    }
    uint32_t *next = canvas->next_bare, last = key_index_rank(&canvas->edges, end);
    for (uint32_t piece = next_bare(next, key_index_rank(&canvas->edges, begin)); piece < last;
         piece = next_bare(next, piece + 1)) {
        if (!canvas->step_is_read) {
            next[piece] = piece + 1;
            continue;
        }
        if (canvas->step_was_reported && (canvas->pitch || --canvas->reports_left < 0))
            return;
        canvas->step_was_reported = true;
        canvas->job->take_bare(canvas->job->context, canvas->step, canvas->edges.keys[piece],
                               canvas->edges.keys[piece + 1]);
    }
}

static void take_rectangle(struct canvas *canvas, uint64_t row, uint64_t rows, uint64_t column, uint64_t columns)
{
    if (canvas->stage == LIST_ROWS) {
        canvas->strips_left--;
        key_index_add(&canvas->rows, row);
        key_index_add(&canvas->rows, row + rows);
        return;
    }
    uint64_t band = key_index_rank(&canvas->rows, row), end = key_index_rank(&canvas->rows, row + rows);
    if (columns == canvas->pitch)
        take_strip(canvas, band * canvas->pitch, end * canvas->pitch);
    for (; columns < canvas->pitch && band < end && canvas->strips_left >= 0; band++)
        take_strip(canvas, band * canvas->pitch + column, band * canvas->pitch + column + columns);
}

static void take_region(struct canvas *canvas, struct region region)
{
    uint64_t pitch = canvas->pitch;
    if (!pitch) {
        take_strip(canvas, region.begin, region.begin + region.run);
        return;
    }
    uint64_t row = (region.begin - canvas->origin) / pitch, column = (region.begin - canvas->origin) % pitch;
    struct level outer = outer_level(region);
    if (region.run <= pitch - column && (!region.level_count || (region.level_count == 1 && outer.stride == pitch))) {
        take_rectangle(canvas, row, outer.count, column, region.run);
    } else if (region.level_count) {
        for (uint64_t i = 0; i < outer.count && canvas->strips_left >= 0; i++)
            take_region(canvas, region_slice(region, i));
    } else {
        uint64_t rest = region.run - (pitch - column);
        take_rectangle(canvas, row, 1, column, pitch - column);
        if (rest / pitch)
            take_rectangle(canvas, row + 1, rest / pitch, 0, pitch);
        if (rest % pitch)
            take_rectangle(canvas, row + 1 + rest / pitch, 1, 0, rest % pitch);
    }
}

static bool run_stage(struct canvas *canvas, enum stage stage)
{
    const struct canvas_job *job = canvas->job;
    canvas->stage = stage;
    canvas->reports_left = canvas->strips_left = MAX_COMPARED_RUNS + STRIPS_PER_STEP * (int64_t)job->step_count;
    for (canvas->step = job->steps; canvas->step < job->steps + job->step_count; canvas->step++) {
        const struct access *access = &job->accesses[canvas->step->index];
        canvas->step_is_read = access->kind == ACCESS_READ;
        canvas->step_was_reported = false;
        take_region(canvas, access_region(job->trace, access));
    }
    return canvas->strips_left >= 0;
}

/* The pitch that most regions have, if any has a majority. */
static void choose_pitch(struct canvas *canvas)
{
    const struct canvas_job *job = canvas->job;
    size_t lead = 0;
    canvas->origin = UINT64_MAX;
    for (size_t i = 0; i < job->step_count; i++) {
        const struct access *access = &job->accesses[job->steps[i].index];
        struct region region = access_region(job->trace, access);
        canvas->origin = LESSER(canvas->origin, access_allocation(job->trace, access).begin);
        if (!region.level_count)
            continue;
        if (lead == 0)
            canvas->pitch = region.levels[0].stride;
        lead = region.levels[0].stride == canvas->pitch ? lead + 1 : lead - 1;
    }
}

bool find_bare_reads(const struct canvas_job *job)
{
    struct canvas canvas = {.job = job, .edges.low_bits = CELL_BITS};
    choose_pitch(&canvas);
    bool fits = !canvas.pitch || run_stage(&canvas, LIST_ROWS);
    key_index_seal(&canvas.rows);
    if (fits && (fits = run_stage(&canvas, LIST_EDGES))) {
        key_index_seal(&canvas.edges);
        canvas.next_bare = NEW_ARRAY(uint32_t, arrlenu(canvas.edges.keys));
        for (uint32_t piece = 0; piece < arrlenu(canvas.edges.keys); piece++)
            canvas.next_bare[piece] = piece;
        run_stage(&canvas, PAINT);
    }
    key_index_free(&canvas.rows);
    key_index_free(&canvas.edges);
    mem_free(canvas.next_bare);
    return fits;
}
