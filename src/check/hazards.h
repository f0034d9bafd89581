/* The rules that work on one stretch of batches at a time: hazards, cycles and dangling edges. */
#ifndef DEPVERIFY_CHECK_HAZARDS_H
#define DEPVERIFY_CHECK_HAZARDS_H

#include "check/finding.h"
#include "check/order/graph.h"

/* The position of each access's task, by its place in trace.cells or trace.memory. */
struct timeline {
    uint32_t *cells, *memory;
};

/* The order that a batch needs: the hazards that it would have without any edge. */
struct dependences {
    const struct graph *graph;
    const struct finding *pairs;
    uint32_t complete_before; /* crowds were thinned, so pairs that start here or later may be missing */
    struct timeline timeline;
    unsigned jobs; /* threads that the taker may use */
};

static inline uint32_t dependence_position(const struct dependences *dependences, const struct access *access)
{
    const struct trace *trace = dependences->graph->trace;
    const struct access *first = table_rows(access->is_cell ? &trace->cells : &trace->memory, 0);
    return (access->is_cell ? dependences->timeline.cells : dependences->timeline.memory)[access - first];
}

struct hazard_search {
    const struct stretch *stretches;
    bool doubts_atomics; /* false if the user has said that there are none */
    bool keeps_edges;    /* otherwise the trace may lose them once they are in the graph */
    /* If set, this gets each batch's dependences, on any thread, and no hazards are looked for. */
    void (*take_dependences)(void *context, unsigned worker, const struct dependences *dependences);
    void *context;

    struct finding *findings;
    struct timeline timeline;
    uint64_t task_count;
};

/* Adds to the trace's remarks too. */
void find_hazards(struct trace *trace, struct hazard_search *search);

#endif
