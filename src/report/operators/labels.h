/* Small pieces of text that several views share. Each is added to a growing text. */
#ifndef DEPVERIFY_REPORT_LABELS_H
#define DEPVERIFY_REPORT_LABELS_H

#include "base/text.h"
#include "depverify/op_types.h"

void add_dims(char **text, const depv_dims *dims, const char *separator);

/* As the kernel compiler spells it: "float16". */
void add_short_type(char **text, uint32_t type);

/* "ND" or "FRACTAL_Z:32" */
void add_format(char **text, uint32_t word);

#endif
