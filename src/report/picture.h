/* What the page draws for a finding: the tasks around its two, and each one's part of the data. */
#ifndef DEPVERIFY_REPORT_PICTURE_H
#define DEPVERIFY_REPORT_PICTURE_H

#include "check/check.h"
#include "report/json_fill.h"

/* `objects` has one for each finding that `indexes`, an stb_ds array, names. Each gains the member "data", and its
 * tasks gain "before", "after" and "parts". */
void add_pictures(const struct outcome *outcome, const uint32_t *indexes, json_t *objects);

#endif
