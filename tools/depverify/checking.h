/* The options of the subcommands that check runs. */
#ifndef DEPVERIFY_TOOLS_CHECKING_H
#define DEPVERIFY_TOOLS_CHECKING_H

#include "cli.h"
#include "report/report.h"

enum {
    OPTION_REPORT = 256,
    OPTION_HTML,
    OPTION_JSON,
    OPTION_JUNIT,
    OPTION_SHOW,
    OPTION_EXHAUSTIVE,
    OPTION_ATOMIC,
    OPTION_PARALLEL_BATCHES,
    OPTION_SUPPRESS,
    FIRST_OWN_OPTION,
};

/* clang-format off */
/* These change the verdict, so every subcommand that shows findings takes them. */
#define VERDICT_OPTIONS \
    {"atomic", required_argument, NULL, OPTION_ATOMIC}, \
    {"parallel-batches", required_argument, NULL, OPTION_PARALLEL_BATCHES}, \
    {"suppress", required_argument, NULL, OPTION_SUPPRESS}, \
    {"jobs", required_argument, NULL, 'j'}
#define VERDICT_OPTIONS_HELP \
    "      --atomic TENSOR       for a PyPTO run without program.json: unordered\n" \
    "                            writes to TENSOR (a name, a slot or 0xADDRESS) are\n" \
    "                            atomic adds; 'none' says that no write is\n" \
    "      --parallel-batches FIRST-LAST:LANES\n" \
    "                            batch n of these ran on lane n mod LANES, beside\n" \
    "                            the other lanes; for a PyPTO run without\n" \
    "                            kernel_aicpu/, 'none' says that all ran in turn\n" \
    "      --suppress FILE       silence the findings that match a row of this CSV\n" \
    "                            file, such as an earlier report\n" \
    "  -j, --jobs N              use N threads (default: one for each core)\n"

#define REPORT_OPTIONS \
    {"report", required_argument, NULL, OPTION_REPORT}, \
    {"html", required_argument, NULL, OPTION_HTML}, \
    {"json", required_argument, NULL, OPTION_JSON}, \
    {"junit", required_argument, NULL, OPTION_JUNIT}, \
    {"exhaustive", no_argument, NULL, OPTION_EXHAUSTIVE}, \
    {"show", required_argument, NULL, OPTION_SHOW}
#define REPORT_OPTIONS_HELP \
    "      --report FILE         write the CSV report here, and not to\n" \
    "                            dep_check_report.csv in each run directory\n" \
    "      --html FILE           also write a page that draws each fault\n" \
    "      --json FILE           also write every finding as JSON\n" \
    "      --junit FILE          also write JUnit XML, for a CI server\n" \
    "                            (for any one report, FILE may be - for stdout)\n" \
    "      --exhaustive          make a report that is a whole baseline: list all of\n" \
    "                            a flood, and faults that others' fixes would mend\n" \
    "      --show N              print at most N faults a run (default 20; 0 for all)\n"
/* clang-format on */

struct wanted_report {
    const struct report_format *format;
    const char *path;
};

struct checking {
    const char **atomic, **parallel_batches, **suppress;
    unsigned jobs;
    size_t most_faults;
    bool is_exhaustive;
    struct wanted_report *reports;
};

struct checking default_checking(void);
/* Takes any of the options above, with its value in optarg. */
void take_checking_option(struct checking *checking, const struct command *command, int option);
/* Fails if an option makes no sense, before any work is done. */
depv_check_options library_options(struct checking *checking);

#endif
