#include "session.h"

static int check(int argc, char **argv)
{
    static const struct option options[] = {REPORT_OPTIONS, VERDICT_OPTIONS, {0}};
    struct checking checking = default_checking();
    for (int option; (option = next_option(&check_command, argc, argv, "j:", options)) != -1;)
        take_checking_option(&checking, &check_command, option);
    if (optind == argc)
        fail_usage(&check_command, "which run? Give a run directory, or a folder of them");

    struct session *session = new_session(&checking, argv[optind]);
    plan_runs(session, (const char *const *)argv + optind, (size_t)(argc - optind));
    claim_outputs(&session->plan);
    return check_runs(session);
}

const struct command check_command = {
    "check", "find the hazards in recorded runs",
    "Usage: depverify check [OPTION]... PATH...\n\n"
    "Names each pair of tasks that touch the same data in no order, and the edge\n"
    "that mends it. PATH is a run directory, its dep_verify_dump folder, or a folder\n"
    "that holds many runs. Traces of libdepverify and of PyPTO are both read, and\n"
    "the ranks of a job are checked as one.\n\n"
    "Options:\n" REPORT_OPTIONS_HELP VERDICT_OPTIONS_HELP "\n"
    "Exit status:\n"
    "  0  PASS: everything was checked and nothing was found\n"
    "  1  FAIL: at least one error\n"
    "  2  wrong usage or unusable input\n"
    "  3  INCONCLUSIVE: warnings only; the trace cannot settle the question\n\n"
    "Examples:\n"
    "  depverify check output/\n"
    "  depverify check output/ --report findings.csv --suppress accepted.csv\n"
    "  depverify check output/ --html report.html --junit report.xml\n"
    "  depverify check pypto_csvs/ --atomic acc --parallel-batches none\n",
    check};
