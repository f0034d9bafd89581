/* What follows from a finding, its fix and, for a warning, what settles it. */
#ifndef DEPVERIFY_REPORT_ADVICE_H
#define DEPVERIFY_REPORT_ADVICE_H

#include "check/check.h"

/* Starts out zeroed, and holds the texts of the last advice. */
struct advice {
    char *consequence, *fix, *doubt, *option;
};

/* Sets the parts of the advice in `described`, which has all else but its message, and joins them in `whole`. For a
 * flaw, `whole` comes with the flaw's own words. */
void advise(struct advice *parts, char **whole, const struct outcome *outcome, const struct finding *finding,
            depv_finding *described);

#endif
