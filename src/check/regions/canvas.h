/* Which parts of some regions were painted by earlier ones? Cost follows the number of regions, not their size:
 * addresses are folded into rows of one pitch, and rows and columns that no region tells apart count as one. */
#ifndef DEPVERIFY_CHECK_CANVAS_H
#define DEPVERIFY_CHECK_CANVAS_H

#include "trace/trace.h"

/* A run that nothing has painted, or a rectangle of them. */
struct bare_part {
    uint64_t begin, run;
    struct level rows;
};

/* A finding keeps no more of them. */
enum { MAX_BARE_PARTS = 32 };

static inline struct region bare_region(const struct bare_part *part)
{
    uint64_t span = (part->rows.count - 1) * part->rows.stride + part->run;
    return (struct region){part->begin, part->run, span, part->rows.count > 1, &part->rows};
}

struct canvas_job {
    const struct trace *trace;
    const struct access *accesses;
    const struct keyed *steps; /* sorted; `index` is the access. A step with an odd key paints, and any other looks. */
    size_t step_count;
    /* Called for each step that sees a bare part, with an array of at least one of them. */
    void (*take_bare)(void *context, const struct keyed *step, const struct bare_part *parts, bool is_all_bare);
    void *context;
};

/* Starts out zeroed, and keeps its memory from one job to the next. */
struct canvas {
    struct key_index rows, edges;
    uint32_t *next_bare; /* by piece: itself, or a later one */
    struct bare_part *parts;
};

/* False, with nothing reported, if the regions have too many runs at odds with the pitch. */
bool find_bare_parts(struct canvas *canvas, const struct canvas_job *job);
void canvas_release(struct canvas *canvas);

#endif
