/* Brings findings into their final order, with one for each rule, pair of tasks and tensor, and groups repetitions. */
#ifndef DEPVERIFY_CHECK_MERGE_H
#define DEPVERIFY_CHECK_MERGE_H

#include "check/finding.h"

/* Both need the trace's names. */
void merge_findings(const struct trace *trace, struct finding *findings);

struct groups {
    uint32_t *of_finding;
    size_t *sizes, *firsts; /* by group; groups are numbered as they first appear */
};
struct groups group_findings(const struct trace *trace, const struct finding *findings);

#endif
