/*
 * What all parts of the layer share. Each part puts its own calls into the dispatch table; a call passes its arguments
 * on unchanged, and is recorded only if it succeeds.
 */
#ifndef DEPVERIFY_OPENCL_LAYER_H
#define DEPVERIFY_OPENCL_LAYER_H

#include "format/opencl_format.h"

#include <CL/cl_icd.h>
#include <depverify/depverify.h>

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#define uthash_nonfatal_oom(item) lose_track()
#include <uthash.h>

enum { NAME_SIZE = 40 };

/* The next layer, or the driver. */
extern cl_icd_dispatch real;

/* Guards all of the layer's state. It is never held across a call to the driver, whose threads call back. */
void lock_layer(void);
void unlock_layer(void);

/* Out of memory: the trace gets a gap. */
void lose_track(void);
/* Zeroed memory, or NULL after lose_track(). */
void *allocate(size_t size);

/* Records each gap once. `why` is a literal. */
#define REPORT_GAP(gap, why)                   \
    do {                                       \
        static unsigned reported_in;           \
        if (is_first_in_process(&reported_in)) \
            depv_record_gap(gap, why);         \
    } while (0)

/* A forked child has a trace of its own, which needs again what was said once in its parent's. */
bool is_first_in_process(unsigned *last_process);
void count_fork(void);

#endif
