/* A finding as a row of the report's columns, for every format that is a table. */
#ifndef DEPVERIFY_REPORT_REPORT_ROW_H
#define DEPVERIFY_REPORT_REPORT_ROW_H

#include "format/report_format.h"

#include <depverify/check.h>

struct report_cell {
    const char *text; /* NULL if it is a number */
    int64_t number;
};

struct report_row {
    struct report_cell cells[REPORT_SECOND_SITE + 1];
};

struct report_row report_row_of(const depv_finding *finding, const char *run);

#endif
