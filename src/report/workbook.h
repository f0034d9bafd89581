/* A run as a workbook: its verdict, its findings, and each of its files with names beside the ids. */
#ifndef DEPVERIFY_REPORT_WORKBOOK_H
#define DEPVERIFY_REPORT_WORKBOOK_H

#include "report/output.h"

/* For write_output. `result` is a depv_result whose trace has its names loaded. */
void write_workbook(struct output *output, void *result);

#endif
