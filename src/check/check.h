/* Runs every rule over one trace. */
#ifndef DEPVERIFY_CHECK_CHECK_H
#define DEPVERIFY_CHECK_CHECK_H

#include "check/faults.h"

struct outcome {
    struct trace *trace;
    struct finding *findings;
    struct groups groups;
    struct low_waits *low_waits; /* for advice; NULL unless the trace has signals */
    const char **notes;
    depv_coverage coverage;
    bool was_sampled; /* hazards were so many that some were not looked for */
    size_t slots_without_role;
};

struct check_mode {
    bool keeps_edges;  /* they are much of the trace's memory, so otherwise they may be gone afterwards */
    bool thins_floods; /* see faults.h */
    /* Also find the hazards that the fixes of others would mend, if they are other faults, as a baseline needs. */
    bool is_exhaustive;
};

/* Fails on unusable options. The trace's names are loaded if there are findings. */
struct outcome check_trace(struct trace *trace, const depv_check_options *options, struct check_mode mode);

#endif
