/* The control-flow file: the C++ that PyPTO generates to launch a kernel's roots, as a tree of its loops and branches.
 */
#ifndef DEPVERIFY_LOAD_PYPTO_CONTROL_FLOW_H
#define DEPVERIFY_LOAD_PYPTO_CONTROL_FLOW_H

#include "trace/vocabulary.h"

enum statement_kind {
    STATEMENT_BLOCK, /* the kernel, or one arm of a branch */
    STATEMENT_BRANCH,
    STATEMENT_LOOP,
    STATEMENT_ROOT,
    STATEMENT_MARKER,  /* an iteration of a parallel loop begins or ends */
    STATEMENT_BARRIER, /* submit_before_loop, outside any such iteration */
    STATEMENT_CUT,     /* the same within one, where it only ends the batch */
};

enum { UNKNOWN_TRIPS = -1, NO_STATEMENT = 0 };

/* Statements are in the order of the text, so one holds those from the next up to its `end`. The kernel is the first.
 */
struct statement {
    enum statement_kind kind;
    uint32_t parent, end;
    bool may_launch_nothing, holds_barrier;
    /* Of a loop. */
    bool is_parallel, has_literal_start, trip_may_launch_nothing;
    int64_t start, step, trips, unroll;
    const char *variable;
    struct source_line line; /* not known if it holds nothing but loops */
    /* Of a root. */
    uint64_t hash;
    uint32_t parallel_loop; /* or NO_STATEMENT */
};

struct control_flow {
    const char *kernel; /* may be NULL */
    struct statement *statements;
    struct keyed *roots; /* sorted; from a root's index to its statement */
    /* Slots that are written piece by piece, and those of them that each parallel iteration gets afresh. */
    struct key_index assembled_slots, iteration_slots;
    bool has_parallel_loop;
};

/* Fails, with the line, if the file is damaged. */
struct control_flow *read_control_flow(const char *path);
/* NO_STATEMENT if nothing launches that root. */
uint32_t root_statement(const struct control_flow *flow, int32_t root_index);

#endif
