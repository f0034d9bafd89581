/* Completes a finding with what its rule need not know. The trace's names must be loaded. */
#ifndef DEPVERIFY_CHECK_WEIGH_H
#define DEPVERIFY_CHECK_WEIGH_H

#include "check/finding.h"

/* Gives a finding about memory the slot and the cells that its source knows it by. */
void name_slot(const struct trace *trace, struct finding *finding);
/* Does that too, and makes it a warning if the trace has a doubt about it. */
void weigh_finding(const struct trace *trace, struct finding *finding);

#endif
