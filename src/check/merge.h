/* Brings findings into their final order, with one for each rule, pair of tasks and tensor. */
#ifndef DEPVERIFY_CHECK_MERGE_H
#define DEPVERIFY_CHECK_MERGE_H

#include "check/finding.h"

/* Needs trace_load_names. With `keeps_sites`, accesses from different lines or arguments stay apart. */
void merge_findings(const struct trace *trace, struct finding *findings, bool keeps_sites);

#endif
