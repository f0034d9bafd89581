#include "checking.h"

#include "load/declarations.h"
#include "progress.h"

enum { DEFAULT_MOST_FAULTS = 20 };

struct checking default_checking(void)
{
    return (struct checking){.most_faults = DEFAULT_MOST_FAULTS};
}

static void want_report(struct checking *checking, const struct report_format *format)
{
    arrput(checking->reports, ((struct wanted_report){format, optarg}));
}

void take_checking_option(struct checking *checking, const struct command *command, int option)
{
    if (option == OPTION_REPORT)
        want_report(checking, &csv_report);
    else if (option == OPTION_HTML)
        want_report(checking, &html_report);
    else if (option == OPTION_JSON)
        want_report(checking, &json_report);
    else if (option == OPTION_JUNIT)
        want_report(checking, &junit_report);
    else if (option == OPTION_SHOW)
        checking->most_faults = parse_number(command, "--show", optarg, UINT32_MAX);
    else if (option == OPTION_EXHAUSTIVE)
        checking->is_exhaustive = true;
    else if (option == OPTION_ATOMIC)
        arrput(checking->atomic, optarg);
    else if (option == OPTION_PARALLEL_BATCHES)
        arrput(checking->parallel_batches, optarg);
    else if (option == OPTION_SUPPRESS)
        arrput(checking->suppress, optarg);
    else
        checking->jobs = (unsigned)parse_number(command, "--jobs", optarg, UINT16_MAX);
}

static const char *const *ended(const char ***list)
{
    arrput(*list, NULL);
    (void)arrpop(*list);
    return *list;
}

depv_check_options library_options(struct checking *checking)
{
    depv_check_options options = {.jobs = checking->jobs,
                                  .atomic = ended(&checking->atomic),
                                  .parallel_batches = ended(&checking->parallel_batches),
                                  .suppress = ended(&checking->suppress),
                                  .progress = note_progress};
    read_declarations(&options);
    return options;
}
