/* The rule for traces that have cell rows alone, and have them right only for whole function instances. */
#ifndef DEPVERIFY_CHECK_STITCHED_H
#define DEPVERIFY_CHECK_STITCHED_H

#include "check/finding.h"
#include "check/order/reach.h"

/* Finds reads that none of the latest writing instance's writers of the cell is ordered with. `timeline` has the
 * position of each access in trace.cells. */
void find_unstitched_reads(struct reach *reach, size_t batch, const uint32_t *timeline, struct finding **findings);

#endif
