/* Which parts of some regions were painted by earlier ones? Cost follows the number of regions, not their size:
 * addresses are folded into rows of one pitch, and rows and columns that no region tells apart count as one. */
#ifndef DEPVERIFY_CHECK_CANVAS_H
#define DEPVERIFY_CHECK_CANVAS_H

#include "trace/trace.h"

struct canvas_job {
    const struct trace *trace;
    const struct access *accesses;
    const struct keyed *steps; /* in order of time; `index` is the access. Reads look and the rest paint. */
    size_t step_count;
    /* Gets the unpainted parts of a read in ascending order: at least one, and if no region is strided, as addresses.
     */
    void (*take_bare)(void *context, const struct keyed *step, uint64_t begin, uint64_t end);
    void *context;
};

/* False, with nothing reported, if the regions have too many runs at odds with the pitch. */
bool find_bare_reads(const struct canvas_job *job);

#endif
