/* Checking runs and reporting on them, as both `check` and `run` do. Once the plan's outputs are claimed, every report
 * describes this command or is absent, whatever happens. */
#ifndef DEPVERIFY_TOOLS_SESSION_H
#define DEPVERIFY_TOOLS_SESSION_H

#include "checking.h"
#include "outputs.h"
#include "report/console.h"

struct session {
    struct checking *checking;
    struct plan plan;
    const char **notes; /* for each run in the reports: an stb_ds array */
    struct report_file *reports;
    struct output **default_reports; /* by subject; none if --report is given */
    struct console console;
    depv_check_options options;
    depv_result *result;
    size_t verdict_counts[DEPV_INCONCLUSIVE + 1];
    depv_verdict worst;
};

/* Its plan has the reports that were asked for, and the suppressions. `title` stands for the runs in a report that has
 * none. */
struct session *new_session(struct checking *checking, const char *title);
/* Adds the runs at `paths` to the plan, with their default reports. */
void plan_runs(struct session *session, const char *const *paths, size_t count);

/* Checks the planned runs, prints and writes what was asked for, and returns the worst verdict. */
depv_verdict check_runs(struct session *session);
/* Makes the reports say why there is no verdict. */
void report_failure(struct session *session, const char *cause);

#endif
