/* Sizes at which the checker changes method. None of them may change a verdict, and the tests hold it to that by
 * setting DEPVERIFY_THRESHOLDS to `lowest`, or to a list such as `piece_accesses=8,flat_cluster=1`. */
#ifndef DEPVERIFY_BASE_THRESHOLDS_H
#define DEPVERIFY_BASE_THRESHOLDS_H

#include <stdint.h>

/* X(name, default, lowest) */
#define THRESHOLDS(X)                                                                                      \
    X(threaded_steps, 1 << 15, 1)   /* small steps that take as long as starting threads for them */       \
    X(share_rows, 1 << 12, 1)       /* rows of small batches that a thread takes at a time */              \
    X(piece_accesses, 1 << 13, 2)   /* accesses in a piece of the address space */                         \
    X(strided_runs, 8, 2)           /* evenly spaced runs of cells that become one access */               \
    X(flat_cluster, 24, 1)          /* a cluster of no more accesses is not laid out for searching */      \
    X(few_meetings, 16, 0)          /* an access that meets more than this makes its cluster dense */      \
    X(landmark_debt, 1 << 11, 1)    /* further meetings that pay for landmarks */                          \
    X(pending_meetings, 1 << 12, 1) /* meetings in one cluster after which their order is asked */         \
    X(signal_rounds, 5, 0)          /* tests of the edges that stand for signals, before fewer are kept */ \
    X(spine_cost, 6, 0)             /* sweeps that cost as much as another spine */                        \
    X(near_positions, 1 << 10, 2)   /* questions over shorter distances share their sweeps */

#define THRESHOLD_MEMBER(name, usual, lowest) uint32_t name;
extern struct thresholds {
    THRESHOLDS(THRESHOLD_MEMBER)
} thresholds;

#endif
