/* The search for hazards in one stretch:
 *   search.c     makes a pass for errors and one for warnings, and gives clusters to threads
 *   classes.c    says which accesses conflict, and which can stand in for which
 *   walk.c       replays a cluster against its shadow memory, and pairs each access with those that it meets
 *   landmarks.c  proves order for whole branches of the shadow where nothing cheaper does
 *   pairs.c      asks which pairs are unordered, and keeps the few that say it all */
#ifndef DEPVERIFY_CHECK_HAZARDS_SEARCH_H
#define DEPVERIFY_CHECK_HAZARDS_SEARCH_H

#include "check/hazards/classes.h"

/* The position of each access's task in its stretch, by its place in trace.cells or trace.memory. */
struct timeline {
    uint32_t *cells, *memory;
};

/* Starts out zeroed, and keeps its memory from one stretch to the next. */
struct search {
    struct timeline timeline;
    struct acceptance acceptance;
    uint32_t flood_degree; /* in a large stretch, more hazards for each access than this are only sampled */

    struct finding *findings;
    /* Hazards were so many that those from this position on were only sampled, or NO_POSITION. */
    uint32_t sampled_from;

    const struct trace *trace;
    struct stretch stretch;
    unsigned cell_certainties, memory_certainties;
    bool has_doubts_within_batches; /* about order; otherwise only barriers are uncertain */
    struct holdings holdings;
    struct pieces pieces;
    struct walk *walks;
    struct conflict *conflicts;
};

/* Fills in the stretch's part of the timeline. The graph's task ids and the trace's edges are not needed afterwards. */
void place_accesses(struct search *search, const struct graph *graph);
/* Adds to `findings` enough hazards that none would be left once each had its edge. `possible` has the uncertain edges
 * and `certain` lacks them; they may be the same. */
void search_hazards(struct search *search, struct reach *possible, struct reach *certain);
void search_release(struct search *search);

static inline struct timeline new_timeline(const struct trace *trace)
{
    return (struct timeline){NEW_ARRAY(uint32_t, trace->cells.row_count), NEW_ARRAY(uint32_t, trace->memory.row_count)};
}

static inline uint32_t timeline_position(const struct trace *trace, struct timeline timeline,
                                         const struct access *access)
{
    return (access->is_cell ? timeline.cells : timeline.memory)[access_row(trace, access)];
}

#endif
