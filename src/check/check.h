/* Runs every rule over one run. */
#ifndef DEPVERIFY_CHECK_CHECK_H
#define DEPVERIFY_CHECK_CHECK_H

#include "check/merge.h"

struct outcome {
    struct trace *trace;
    struct finding *findings;
    struct groups groups;
    const char **notes;
    depv_coverage coverage;
    size_t slots_without_role;
    bool took_batches_in_turn; /* although the trace cannot show it */
};

/* Fails on unusable input or options. The trace's names are loaded if there are findings. Its edges, which
 * are much of its memory, may be gone afterwards unless they are asked for. */
struct outcome check_run(const char *path, const depv_check_options *options, bool keeps_edges);

#endif
