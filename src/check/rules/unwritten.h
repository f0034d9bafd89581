/* The rule unwritten_read, which alone looks across batches. */
#ifndef DEPVERIFY_CHECK_UNWRITTEN_H
#define DEPVERIFY_CHECK_UNWRITTEN_H

#include "check/hazards.h"

/* Returns how many slots were passed over because they have no role. May add to the trace's remarks. */
size_t find_unwritten_reads(struct trace *trace, struct timeline timeline, struct finding **findings);

#endif
