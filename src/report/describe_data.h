/* The words for what a finding's tasks touch. */
#ifndef DEPVERIFY_REPORT_DESCRIBE_DATA_H
#define DEPVERIFY_REPORT_DESCRIBE_DATA_H

#include "check/finding.h"

/* "tensor 'scores' (slot 3)" or "'weights'", or nothing. */
void add_tensor_text(char **text, const struct trace *trace, const char *tensor, int32_t slot);
/* "rows 96-127", "cells 4-7, 9" or "bytes 0-63", or nothing. `cells` are the finding's, tidied. */
void add_elements_text(char **text, const struct trace *trace, const struct finding *finding,
                       const struct cell_run *cells);
/* "[4-7;9]", or nothing. */
void add_cells_column(char **text, const struct cell_run *cells);

#endif
