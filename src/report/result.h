/* What is behind the public depv_result, for reports that show more than its findings. */
#ifndef DEPVERIFY_REPORT_RESULT_H
#define DEPVERIFY_REPORT_RESULT_H

#include "report/describe.h"

struct subject;

struct depv_result {
    struct scope *scope;
    const char *run, *summary;
    const char *name; /* may be NULL */
    depv_verdict verdict;
    struct outcome outcome; /* zeroed if the verdict is DEPV_UNUSABLE */
    struct describer describer;
};

/* depv_check for a run or a job, with floods thinned. */
depv_result *check_for_report(const struct subject *subject, const depv_check_options *options, struct check_mode mode);

/* 2 is worse than 1, which is worse than 3, which is worse than 0. */
depv_verdict worse_verdict(depv_verdict a, depv_verdict b);

#endif
