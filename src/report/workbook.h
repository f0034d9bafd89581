/* A run or a job as a workbook: its verdict, its findings, and each of its files with names beside the ids. */
#ifndef DEPVERIFY_REPORT_WORKBOOK_H
#define DEPVERIFY_REPORT_WORKBOOK_H

#include "report/output.h"

/* For output_write. `result` is a depv_result whose trace has its names loaded. */
void write_workbook(struct output *output, void *result);

#endif
