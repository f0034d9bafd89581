#include "checking.h"

#include "check/declarations.h"
#include "format/report_format.h"
#include "progress.h"
#include "report/console.h"

#include <sys/stat.h>

enum { DEFAULT_MOST_FAULTS = 20 };

struct session {
    struct checking *checking;
    const char **runs;
    depv_check_options options;
    struct console console;
    depv_result *result;
    size_t verdict_counts[DEPV_INCONCLUSIVE + 1];
    depv_verdict worst;
};

struct checking default_checking(void)
{
    return (struct checking){.most_faults = DEFAULT_MOST_FAULTS};
}

static bool has_report(const struct checking *checking, const struct report_format *format, const char *path)
{
    FOR_EACH (file, checking->reports)
        if (format ? file->format == format : !strcmp(file->path, path))
            return true;
    return false;
}

static void want_report(struct checking *checking, const struct report_format *format)
{
    if (has_report(checking, NULL, optarg))
        fail("two reports cannot both go to %s", strcmp(optarg, "-") != 0 ? optarg : "standard output");
    arrput(checking->reports, ((struct report_file){.format = format, .path = optarg}));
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

static void refuse_to_overwrite_suppressions(const struct checking *checking, const char *path)
{
    struct stat report, input;
    FOR_EACH (suppress, checking->suppress)
        if (stat(path, &report) == 0 && stat(*suppress, &input) == 0 && S_ISREG(report.st_mode) &&
            report.st_dev == input.st_dev && report.st_ino == input.st_ino)
            fail(
                "the report would overwrite the suppressions in %s; copy them elsewhere, or give --report another file",
                *suppress);
}

static void write_single_report(struct output *output, void *result)
{
    struct report report = {.file = output->file, .run_count = 1};
    csv_report.begin(&report);
    csv_report.add(&report, result);
}

static const char *default_report_path(const depv_result *result)
{
    return mem_printf("%s/%s", depv_result_run(result), dv_report_file.name);
}

static void write_default_report(void *result)
{
    write_output(default_report_path(result), write_single_report, result);
}

/* Returns why the CSV report could not go to its default place, if so. */
static const char *write_reports(struct checking *checking, depv_result *result)
{
    scope_listen(result->scope, note_progress, NULL);
    FOR_EACH (file, checking->reports)
        if (file->output.is_terminal)
            progress_hide();
    FOR_EACH (file, checking->reports) {
        file->format->add(&file->report, result);
        file->report.runs_added++;
    }
    if (result->verdict == DEPV_UNUSABLE || has_report(checking, &csv_report, NULL))
        return NULL;
    refuse_to_overwrite_suppressions(checking, default_report_path(result));
    return scope_try(current_scope(), write_default_report, result);
}

static void report_on_result(void *context)
{
    struct session *session = context;
    depv_result *result = session->result;
    bool is_one_of_many = arrlenu(session->runs) > 1;
    const char *failure = write_reports(session->checking, result);
    progress_hide();
    if (result->verdict == DEPV_UNUSABLE) {
        print_error(result->summary);
        if (is_one_of_many)
            print_verdict(session->console, DEPV_UNUSABLE, result->run, result->summary);
        return;
    }
    print_findings(session->console, result);
    if (failure)
        print_error(mem_printf("%s; the verdict stands, and --report FILE puts the report elsewhere", failure));
    print_verdict(session->console, result->verdict, is_one_of_many ? result->run : NULL, result->summary);
}

static void check_one(struct session *session, const char *run)
{
    bool draws_edges = has_report(session->checking, &html_report, NULL);
    progress_show();
    depv_result *result = session->result =
        draws_edges ? check_for_report(run, &session->options, true) : depv_check(run, &session->options);
    if (!result)
        fail(OUT_OF_MEMORY);
    const char *failure = scope_try(result->scope, report_on_result, session);
    if (failure)
        fail("%s", failure);
    session->verdict_counts[result->verdict]++;
    session->worst = worse_verdict(session->worst, result->verdict);
    depv_result_free(result);
    session->result = NULL;
}

static void check_all(void *context)
{
    struct session *session = context;
    size_t count = arrlenu(session->runs);
    FOR_EACH (file, session->checking->reports) {
        refuse_to_overwrite_suppressions(session->checking, file->path);
        output_open(&file->output, file->path);
        file->report = (struct report){.file = file->output.file, .run_count = count};
        file->format->begin(&file->report);
    }
    FOR_EACH (run, session->runs)
        check_one(session, *run);

    /* A CSV report without rows would read as a clean bill. */
    bool nothing_was_checked = session->verdict_counts[DEPV_UNUSABLE] == count;
    FOR_EACH (file, session->checking->reports) {
        if (file->format->end)
            file->format->end(&file->report, session->worst);
        if (file->format != &csv_report || !nothing_was_checked)
            output_commit(&file->output);
    }
    const size_t *counts = session->verdict_counts;
    if (count > 1)
        print_verdict(session->console, session->worst, NULL,
                      mem_printf("of %zu runs, %zu passed, %zu failed, %zu inconclusive, %zu unusable", count,
                                 counts[DEPV_PASS], counts[DEPV_FAIL], counts[DEPV_INCONCLUSIVE],
                                 counts[DEPV_UNUSABLE]));
}

depv_verdict check_runs(struct checking *checking, const char **runs)
{
    struct session session = {.checking = checking,
                              .runs = runs,
                              .options = library_options(checking),
                              .console =
                                  console_on(has_report(checking, NULL, "-") ? stderr : stdout, checking->most_faults)};
    const char *failure = scope_try(current_scope(), check_all, &session);
    depv_result_free(session.result);
    FOR_EACH (file, checking->reports)
        output_abandon(&file->output);
    if (failure)
        fail("%s", failure);
    return session.worst;
}
