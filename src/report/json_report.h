/* The parts of the JSON report, which the page embeds too. docs/report.schema.json describes them. */
#ifndef DEPVERIFY_REPORT_JSON_REPORT_H
#define DEPVERIFY_REPORT_JSON_REPORT_H

#include "report/json_fill.h"
#include "report/report.h"

void begin_json(struct report *report);
/* The members of a run but for its findings. */
void fill_run(struct filler *filler, const depv_result *result);
void fill_finding(struct filler *filler, const depv_finding *described, const struct outcome *outcome, size_t index);
void end_json(struct report *report, depv_verdict worst);

#endif
