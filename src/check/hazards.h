/* Goes through a trace stretch by stretch: builds each one's order, and searches it for hazards. */
#ifndef DEPVERIFY_CHECK_HAZARDS_H
#define DEPVERIFY_CHECK_HAZARDS_H

#include "check/hazards/search.h"

struct hazard_search {
    bool keeps_edges; /* otherwise the trace may lose them once they are in the graph */
    struct acceptance acceptance;
    /* May be NULL. It gets each stretch's order, on any thread, and again without the uncertain edges if it has any. */
    void (*visit_stretch)(void *context, unsigned worker, struct reach *reach, struct timeline timeline,
                          bool is_doubtful);
    void *context;

    struct finding *findings;
    struct timeline timeline;
    uint64_t task_count;
    bool was_sampled; /* hazards were so many that some were not looked for */
};

void find_hazards(struct trace *trace, struct hazard_search *search);

#endif
