#include "session.h"

#include "format/report_format.h"
#include "progress.h"

#include <signal.h>
#include <unistd.h>

struct report_file {
    const struct report_format *format;
    struct output *output;
    const char *title, *cause; /* what it says if there is no verdict */
    struct report report;
    bool is_settled; /* it is whole, or part of it has gone where it cannot be taken back */
};

static void write_whole_report(struct output *output, const struct report_format *format, depv_result *result)
{
    struct report report = {.file = output->file, .run_count = 1};
    format->begin(&report);
    format->add(&report, result);
    if (format->end)
        format->end(&report, result->verdict);
}

static void write_cause(struct output *output, void *context)
{
    const struct report_file *file = context;
    depv_result result = {
        .scope = current_scope(), .run = file->title, .summary = file->cause, .verdict = DEPV_UNUSABLE};
    write_whole_report(output, file->format, &result);
}

static void replace_by_cause(void *context)
{
    struct report_file *file = context;
    if (file->output->draft)
        output_abandon(file->output);
    output_write(file->output, write_cause, file);
}

void report_failure(struct session *session, const char *cause)
{
    progress_hide();
    FOR_EACH (file, session->reports) {
        file->cause = cause;
        if (!file->is_settled)
            scope_try(current_scope(), replace_by_cause, file);
        file->is_settled = true;
    }
}

static bool wants(const struct session *session, const struct report_format *format)
{
    FOR_EACH (file, session->reports)
        if (file->format == format)
            return true;
    return false;
}

struct session *new_session(struct checking *checking, const char *title)
{
    struct session *session = NEW_ZEROED(struct session, 1);
    session->checking = checking;
    arrappend(session->plan.inputs, checking->suppress, arrlenu(checking->suppress));
    FOR_EACH (wanted, checking->reports)
        arrput(session->reports, ((struct report_file){wanted->format, output_at(wanted->path), title,
                                                       "depverify has not finished, or was stopped"}));
    FILE *console = stdout;
    FOR_EACH (file, session->reports) {
        arrput(session->plan.outputs,
               ((struct planned_output){.output = file->output, .write_interim = write_cause, .context = file}));
        console = file->output->is_standard_output ? stderr : console;
    }
    session->console = console_on(console, checking->most_faults);
    return session;
}

void plan_runs(struct session *session, const char *const *paths, size_t count)
{
    plan_traces(&session->plan, paths, count);
    if (!wants(session, &csv_report))
        FOR_EACH (subject, session->plan.subjects)
            arrput(session->default_reports, plan_default_output(&session->plan, subject, dv_report_file.name));
}

struct turn {
    struct session *session;
    struct output *default_report; /* may be NULL */
};

static void write_csv(struct output *output, void *result)
{
    write_whole_report(output, &csv_report, result);
}

static void write_default_report(void *context)
{
    const struct turn *turn = context;
    output_write(turn->default_report, write_csv, turn->session->result);
}

static void add_to_reports(struct session *session, depv_result *result)
{
    FOR_EACH (file, session->reports)
        if (file->output->is_terminal)
            progress_hide();
    size_t own_notes = arrlenu(result->outcome.notes);
    arrappend(result->outcome.notes, session->notes, arrlenu(session->notes));
    FOR_EACH (file, session->reports) {
        file->format->add(&file->report, result);
        file->report.runs_added++;
    }
    arrtruncate(result->outcome.notes, own_notes);
}

/* A job's name is its path too. */
static const char *run_title(const depv_result *result)
{
    const char *name = depv_result_name(result);
    return *name && !result->outcome.trace->job ? mem_printf("%s (%s)", name, result->run) : result->run;
}

static void report_on_result(void *context)
{
    struct turn *turn = context;
    struct session *session = turn->session;
    depv_result *result = session->result;
    bool is_one_of_many = arrlenu(session->plan.subjects) > 1, is_unusable = result->verdict == DEPV_UNUSABLE;
    scope_listen(result->scope, note_progress, NULL);
    add_to_reports(session, result);
    /* What is unusable may be no run at all, so it gets a report only in place of an earlier one. */
    const char *failure = turn->default_report && (!is_unusable || turn->default_report->old.st_mode)
                              ? scope_try(current_scope(), write_default_report, turn)
                              : NULL;
    progress_hide();
    if (is_unusable)
        print_error(result->summary);
    else
        print_findings(session->console, result);
    if (failure)
        print_error(
            mem_printf("%s; the verdict stands, %sand --report FILE puts the report elsewhere", failure,
                       access(turn->default_report->path, F_OK) == 0 ? "that file is from an earlier check, " : ""));
    if (is_one_of_many || !is_unusable)
        print_verdict(session->console, result->verdict, is_one_of_many ? run_title(result) : NULL, result->summary);
}

static void check_one(struct session *session, size_t index)
{
    progress_show();
    depv_result *result = session->result =
        check_for_report(&session->plan.subjects[index], &session->options,
                         (struct check_mode){.keeps_edges = wants(session, &html_report),
                                             .is_exhaustive = session->checking->is_exhaustive});
    if (!result)
        fail(OUT_OF_MEMORY);
    FOR_EACH (file, session->reports)
        file->report.subject = &session->plan.subjects[index];
    struct turn turn = {session, session->default_reports ? session->default_reports[index] : NULL};
    const char *failure = scope_try(result->scope, report_on_result, &turn);
    if (failure)
        fail("%s", failure);
    session->verdict_counts[result->verdict]++;
    session->worst = worse_verdict(session->worst, result->verdict);
    depv_result_free(result);
    session->result = NULL;
}

static size_t common_folder_length(const struct subject *subjects)
{
    const char *first = NULL;
    size_t length = 0;
    FOR_EACH (subject, subjects) {
        if (subject->job)
            continue;
        length = first ? length : strlen(first = subject->name);
        while (length && (first[length - 1] != '/' || strncmp(first, subject->name, length) != 0))
            length--;
    }
    return length;
}

static void check_all(void *context)
{
    struct session *session = context;
    session->options = library_options(session->checking);
    size_t count = arrlenu(session->plan.subjects);
    FOR_EACH (file, session->reports) {
        output_open(file->output);
        file->is_settled = !file->output->draft;
        file->report = (struct report){.file = file->output->file,
                                       .run_count = count,
                                       .common_folder_length = common_folder_length(session->plan.subjects),
                                       .options = &session->options};
        file->format->begin(&file->report);
    }
    for (size_t i = 0; i < count; i++)
        check_one(session, i);
    FOR_EACH (file, session->reports) {
        if (file->format->end)
            file->format->end(&file->report, session->worst);
        output_commit(file->output);
        file->is_settled = true;
    }
    const size_t *counts = session->verdict_counts;
    if (count > 1)
        print_verdict(session->console, session->worst, NULL,
                      mem_printf("of %zu runs, %zu passed, %zu failed, %zu inconclusive, %zu unusable", count,
                                 counts[DEPV_PASS], counts[DEPV_FAIL], counts[DEPV_INCONCLUSIVE],
                                 counts[DEPV_UNUSABLE]));
}

depv_verdict check_runs(struct session *session)
{
    /* Under `| head`, the files are finished before the closed pipe ends the command. */
    sigset_t closed_pipe, before;
    sigemptyset(&closed_pipe);
    sigaddset(&closed_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &closed_pipe, &before);
    const char *failure = scope_try(current_scope(), check_all, session);
    if (failure)
        report_failure(session, failure = mem_printf("%s", failure));
    depv_result_free(session->result);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        fail("%s", failure);
    return session->worst;
}
