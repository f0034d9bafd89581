/* What the user knows and the trace does not: which writes are atomic, and which batches ran side by side. */
#ifndef DEPVERIFY_CHECK_DECLARATIONS_H
#define DEPVERIFY_CHECK_DECLARATIONS_H

#include "check/finding.h"
#include "check/order/graph.h"

struct lanes {
    uint64_t first_seq, last_seq, count;
};

struct declarations {
    const char *const *atomic;
    bool *atomic_was_used;
    bool no_atomics;
    struct lanes *lanes; /* sorted, and apart */
    bool states_lanes;   /* even if only to say that there are none */
};

/* Fails on an option that makes no sense. */
struct declarations read_declarations(const depv_check_options *options);

/* Every batch, in stretches. Adds a note for each declaration of lanes that changes nothing. */
struct stretch *plan_stretches(const struct trace *trace, const struct declarations *declarations, const char ***notes);

bool is_declared_atomic(const struct trace *trace, const struct declarations *declarations,
                        const struct finding *finding);
void note_unused_atomics(const struct declarations *declarations, const char ***notes);

#endif
