/* What only the user knows of a run, and says with --atomic and --parallel-batches. */
#ifndef DEPVERIFY_LOAD_DECLARATIONS_H
#define DEPVERIFY_LOAD_DECLARATIONS_H

#include "trace/trace.h"

struct declared_lanes {
    uint64_t first_seq, last_seq, count;
};

struct declarations {
    const char **atomic; /* tensors, slots and addresses */
    bool no_atomics;
    bool states_lanes; /* even if only that there are none */
    struct declared_lanes *lanes;
};

/* Fails if an option is malformed. */
struct declarations read_declarations(const depv_check_options *options);

/* Puts the declared batches on their lanes. */
void declare_lanes(struct trace *trace, const struct declarations *declarations);
/* Settles the writes that may be atomic. `slot_of` may be NULL if there are none. */
void declare_atomics(struct trace *trace, const struct declarations *declarations,
                     int32_t (*slot_of)(const struct trace *trace, const struct access *access));

#endif
