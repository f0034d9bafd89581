/* What the page draws of a finding's tasks: those around them in the graph, and each one's part of the data. */
#ifndef DEPVERIFY_REPORT_PICTURE_H
#define DEPVERIFY_REPORT_PICTURE_H

#include "check/check.h"
#include "report/json_fill.h"

/* `objects` has one for each finding that `indexes`, an stb_ds array, names. Each may gain "data", "bounds" or
 * "sketch", and its tasks gain "before", "after" and "parts". */
void add_pictures(const struct outcome *outcome, const uint32_t *indexes, json_t *objects);

/* Whether the fault is that nothing puts its first task before its second. */
bool lacks_order(const struct finding *finding);

#endif
