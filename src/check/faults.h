/* A fault is a group of findings that repeat one mistake: the same rule, tensor and two sites, on any rank. */
#ifndef DEPVERIFY_CHECK_FAULTS_H
#define DEPVERIFY_CHECK_FAULTS_H

#include "check/finding.h"

/* The stated limits. More findings than FLOOD_SIZE are a flood. Of those, reports list some of each fault, and in all
 * at most one for every ROWS_PER_LISTED rows of the trace, which keeps even the JSON smaller than the trace. */
enum { FLOOD_SIZE = 10000, MOST_LISTED_OF_FAULT = 100, LEAST_LISTED = 1000, ROWS_PER_LISTED = 40 };

struct groups {
    uint32_t *of_finding;
    size_t *sizes, *firsts; /* by group; groups are numbered as they first appear, and sizes count the unlisted too */
    uint32_t *rank_counts;
    size_t unlisted; /* groups of which no finding is left */
};

/* Needs trace_load_names. */
struct groups group_findings(const struct trace *trace, const struct finding *findings);
/* Drops findings if they are a flood. */
void thin_flood(const struct trace *trace, struct finding *findings, struct groups *groups);

#endif
