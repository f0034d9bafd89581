/* The data that the page draws for a finding. The page's numbers may be rounded, so what it shows comes as text. */
#ifndef DEPVERIFY_REPORT_PICTURE_DATA_H
#define DEPVERIFY_REPORT_PICTURE_DATA_H

#include "check/finding.h"
#include "check/regions/footprints.h"
#include "report/json_fill.h"

/* "data": the tensor or buffer, and the part that is at fault. Or "bounds", for an access that leaves its tensor. */
void add_data(json_t *finding_object, const struct trace *trace, const struct finding *finding);
/* "parts": all that the task of `own` does to the same data in the same way. */
void add_parts(json_t *task_object, const struct footprints *footprints, const struct access *own);

#endif
