/* The rule for traces whose cell rows are right only for whole function instances: a read is an error if none of the
 * latest writing instance's writers of the cell is ordered with it. */
#ifndef DEPVERIFY_CHECK_STITCHED_H
#define DEPVERIFY_CHECK_STITCHED_H

#include "check/rules/rule.h"

void find_unstitched_reads(const struct stretch_facts *facts, struct found *found);

#endif
