/* The report for a person at a terminal. */
#ifndef DEPVERIFY_REPORT_CONSOLE_H
#define DEPVERIFY_REPORT_CONSOLE_H

#include <depverify/check.h>
#include <stdio.h>

#define LEFT_OUT "  ... %zu more; --show 0 prints them all"

struct console {
    FILE *file;
    bool in_colour;
    size_t most_faults; /* 0 for all */
};

/* Colour is for terminals only, and only if NO_COLOR does not forbid it. */
struct console console_on(FILE *file, size_t most_faults);

/* One line. Without a `lead` it starts with what the task did. */
void print_task(struct console console, const char *lead, const depv_finding_task *task,
                const depv_finding_place *place);
void print_both_tasks(struct console console, const depv_finding *finding);
/* One finding of each group, errors first, and then the notes. */
void print_findings(struct console console, depv_result *result);
/* "PASS: text", or "PASS run: text" if `run` is not NULL. */
void print_verdict(struct console console, depv_verdict verdict, const char *run, const char *text);

#endif
