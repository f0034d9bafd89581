/* A report file, which takes the result of one run after another so that only one is in memory at a time. */
#ifndef DEPVERIFY_REPORT_REPORT_H
#define DEPVERIFY_REPORT_REPORT_H

#include "report/result.h"

#include <stdio.h>

struct report {
    FILE *file;
    size_t run_count, runs_added;
    size_t common_folder_length;   /* of the start, up to a '/', that the paths of all its runs share */
    const struct subject *subject; /* being added, and how it was checked; only the page needs these */
    const depv_check_options *options;
    void *state; /* the format's own */
};

/* These may fail(). `add` also gets unusable results, and runs in the result's scope, which ends soon after. */
struct report_format {
    void (*begin)(struct report *report);
    void (*add)(struct report *report, depv_result *result);
    void (*end)(struct report *report, depv_verdict worst);
};

extern const struct report_format csv_report, html_report, json_report, junit_report;

/* Describes and renders all findings on several threads, and writes the texts in order. */
typedef void finding_renderer(char **text, const depv_finding *finding, size_t index, unsigned worker,
                              const void *context);
void write_findings(FILE *file, const depv_result *result, finding_renderer *render, const void *context);

#endif
