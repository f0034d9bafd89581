/* The CSV report, whose rows also serve as suppressions. */
#ifndef DEPVERIFY_FORMAT_REPORT_FORMAT_H
#define DEPVERIFY_FORMAT_REPORT_FORMAT_H

#include "format/format.h"

/* clang-format off */
#define REPORT_COLUMNS(X) \
    X(REPORT_CATEGORY, "category") X(REPORT_RULE, "rule") X(REPORT_SLOT, "slot") X(REPORT_TENSOR, "tensor") \
    X(REPORT_FUNCTION, "func") X(REPORT_CELLS, "cell") X(REPORT_MESSAGE, "message") X(REPORT_LEVEL, "level") \
    X(REPORT_SEQ, "seqNo") X(REPORT_FIRST_TASK, "firstTaskId") X(REPORT_SECOND_TASK, "secondTaskId") \
    X(REPORT_FIRST_SEQ, "firstSeqNo") X(REPORT_LAUNCH, "launch") X(REPORT_GROUP, "group") \
    X(REPORT_FIRST_ROW, "firstRow") X(REPORT_SECOND_ROW, "secondRow") X(REPORT_RUN, "run") \
    X(REPORT_KERNEL, "kernel") X(REPORT_FIRST_SOURCE, "firstSource") X(REPORT_SECOND_SOURCE, "secondSource") \
    X(REPORT_FIRST_RANK, "firstRank") X(REPORT_SECOND_RANK, "secondRank") X(REPORT_INSTANCES, "instances") \
    X(REPORT_FIRST_SITE, "firstSite") X(REPORT_SECOND_SITE, "secondSite")
DECLARE_FILE(dv_report_file, REPORT_COLUMNS);
/* clang-format on */

/* In the rule's column of the one row that a run has if it could not be checked. */
#define UNUSABLE_INPUT "unusable_input"

#endif
