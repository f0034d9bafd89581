/* The public interface of the checker. */
#include "report/result.h"

#include "check/rules/rules.h"
#include "load/load.h"
#include "trace/build.h"

#include <stdlib.h>

struct call {
    depv_result *result;
    const char *path;
    const struct subject *subject; /* in place of the path */
    const depv_check_options *options;
    size_t index;
    struct check_mode mode;
};

static void add_counts(char **text, const depv_coverage *coverage)
{
    if (coverage->errors)
        text_add_count(text, coverage->errors, "error", "errors");
    if (coverage->warnings) {
        text_add(text, coverage->errors ? " and " : "");
        text_add_count(text, coverage->warnings, "warning", "warnings");
    }
    text_add(text, arrlenu(*text) ? "" : "no findings");
    if (coverage->suppressed)
        text_printf(text, " (%llu suppressed)", (unsigned long long)coverage->suppressed);
    text_add(text, " in ");
    text_add_count(text, coverage->batches, "batch, ", "batches, ");
    text_add_count(text, coverage->tasks, "task, ", "tasks, ");
    text_add_count(text, coverage->edges, "edge, ", "edges, ");
    text_add_count(text, coverage->accesses, "access", "accesses");
}

static const char *summarize(const struct outcome *outcome)
{
    char *text = NULL;
    add_counts(&text, &outcome->coverage);
    if (outcome->trace->launch_count > 1)
        text_printf(&text, " over %zu launches", outcome->trace->launch_count);
    uint64_t found = outcome->coverage.errors + outcome->coverage.warnings;
    if (found > arrlenu(outcome->findings))
        text_printf(&text, "; reports list %zu of these findings", arrlenu(outcome->findings));
    if (outcome->groups.unlisted)
        text_printf(&text, ", and leave out %zu faults", outcome->groups.unlisted);
    if (outcome->was_sampled)
        text_add(&text, "; there may be more hazards than were counted, so mend these and check again");
    if (outcome->slots_without_role) {
        text_add(&text, "; ");
        text_add_count(&text, outcome->slots_without_role, "slot has no role and was", "slots have no role and were");
        text_add(&text, " not checked for unwritten reads");
    }
    if (outcome->trace->cells_are_by_instance && outcome->coverage.accesses)
        text_add(&text, "; only stitched tensors were covered, as there are no memory rows");
    return text;
}

static void run_check(void *context)
{
    const struct call *call = context;
    depv_result *result = call->result;
    size_t others = 0;
    result->run = mem_printf("%s", call->subject ? call->subject->name : call->path ? call->path : "");
    struct subject subject = call->subject ? *call->subject : only_subject(result->run, &others);
    struct trace *trace = load_subject(&subject, call->options);
    if (others)
        add_incomplete(trace, mem_printf("this run has %zu more inside it, which were not checked", others),
                       "check each by its own path, or all of them with the command");
    struct outcome outcome = check_trace(trace, call->options, call->mode);
    result->summary = summarize(&outcome);
    result->name = outcome.trace->job ? outcome.trace->job : kernel_of(outcome.trace, NO_BATCH);
    result->outcome = outcome;
    result->run = mem_printf("%s", subject.name);
    result->verdict = outcome.coverage.errors ? DEPV_FAIL : outcome.coverage.warnings ? DEPV_INCONCLUSIVE : DEPV_PASS;
}

static depv_result *make_result(struct call call)
{
    static const depv_check_options defaults;
    depv_result *result = calloc(1, sizeof *result);
    if (!result || !(result->scope = scope_new())) {
        free(result);
        return NULL;
    }
    call.result = result;
    call.options = call.options ? call.options : &defaults;
    result->run = "";
    result->verdict = DEPV_UNUSABLE;
    scope_listen(result->scope, call.options->progress, call.options->progress_context);
    const char *failure = scope_try(result->scope, run_check, &call);
    scope_listen(result->scope, NULL, NULL);
    if (failure)
        result->summary = failure;
    return result;
}

depv_result *check_for_report(const struct subject *subject, const depv_check_options *options, struct check_mode mode)
{
    mode.thins_floods = true;
    return make_result((struct call){.subject = subject, .options = options, .mode = mode});
}

depv_result *depv_check(const char *path, const depv_check_options *options)
{
    return make_result((struct call){.path = path, .options = options});
}

void depv_result_free(depv_result *result)
{
    if (result)
        scope_free(result->scope);
    free(result);
}

depv_verdict depv_result_verdict(const depv_result *result)
{
    return result ? result->verdict : DEPV_UNUSABLE;
}

const char *depv_result_run(const depv_result *result)
{
    return result ? result->run : "";
}

const char *depv_result_name(const depv_result *result)
{
    return result && result->name ? result->name : "";
}

const char *depv_result_summary(const depv_result *result)
{
    return result ? result->summary : OUT_OF_MEMORY;
}

depv_coverage depv_result_coverage(const depv_result *result)
{
    return result ? result->outcome.coverage : (depv_coverage){0};
}

const char *depv_result_note(const depv_result *result, size_t index)
{
    return result && index < arrlenu(result->outcome.notes) ? result->outcome.notes[index] : NULL;
}

size_t depv_result_count(const depv_result *result)
{
    return result ? arrlenu(result->outcome.findings) : 0;
}

static void run_description(void *context)
{
    const struct call *call = context;
    describe_finding(&call->result->describer, &call->result->outcome, call->index);
}

const depv_finding *depv_result_finding(depv_result *result, size_t index)
{
    struct call call = {.result = result, .index = index};
    if (index >= depv_result_count(result) || scope_try(result->scope, run_description, &call))
        return NULL;
    return &result->describer.finding;
}

depv_verdict worse_verdict(depv_verdict a, depv_verdict b)
{
    static const int gravity[] = {[DEPV_PASS] = 0, [DEPV_INCONCLUSIVE] = 1, [DEPV_FAIL] = 2, [DEPV_UNUSABLE] = 3};
    return gravity[a] > gravity[b] ? a : b;
}

const char *depv_verdict_name(depv_verdict verdict)
{
    static const char *const names[] = {"PASS", "FAIL", "UNUSABLE", "INCONCLUSIVE"};
    return (size_t)verdict < COUNT_OF(names) ? names[verdict] : "";
}

const char *depv_level_name(depv_level level)
{
    return level == DEPV_LEVEL_ERROR ? "error" : "warning";
}

const char *depv_rule_name(depv_rule rule)
{
    return (size_t)rule < RULE_COUNT ? rules[rule].name : "";
}

const char *depv_rule_category(depv_rule rule)
{
    return (size_t)rule < RULE_COUNT ? rules[rule].category : "";
}

const char *depv_rule_text(depv_rule rule)
{
    return (size_t)rule < RULE_COUNT ? rules[rule].text : "";
}
