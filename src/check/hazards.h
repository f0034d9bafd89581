/* The rules that work on one stretch of batches at a time: hazards, cycles and dangling edges. */
#ifndef DEPVERIFY_CHECK_HAZARDS_H
#define DEPVERIFY_CHECK_HAZARDS_H

#include "check/finding.h"
#include "check/graph.h"

/* The position of each access's task, by its place in trace.cells or trace.memory. */
struct timeline {
    uint32_t *cells, *memory;
};

struct hazard_search {
    const struct stretch *stretches;
    bool doubts_atomics; /* false if the user has said that there are none */
    bool keeps_edges;    /* otherwise the trace may lose them once they are in the graph */

    struct finding *findings;
    struct timeline timeline;
    uint64_t task_count;
};

/* Adds to the trace's remarks too. */
void find_hazards(struct trace *trace, struct hazard_search *search);

#endif
