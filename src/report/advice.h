#ifndef DEPVERIFY_REPORT_ADVICE_H
#define DEPVERIFY_REPORT_ADVICE_H

#include "check/finding.h"

/* What follows from a finding, its fix and, for a warning, what settles it. `described` needs only its tasks. */
void add_advice(char **text, const struct trace *trace, const struct finding *finding, const depv_finding *described);

#endif
