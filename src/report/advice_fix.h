/* The fix of a hazard or an unwritten read, in the terms of the recorder's calls. */
#ifndef DEPVERIFY_REPORT_ADVICE_FIX_H
#define DEPVERIFY_REPORT_ADVICE_FIX_H

#include "check/check.h"

void add_usual_fix(char **text, const struct outcome *outcome, const struct situation *situation);

#endif
