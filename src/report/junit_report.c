/* JUnit XML: a suite for each run and a case for each fault, since a CI server would choke on one for each finding. */
#include "base/numbering.h"
#include "check/site.h"
#include "report/markup.h"
#include "report/report.h"

#include <ctype.h>

enum { MOST_MESSAGES = 20, DATE_DIGITS = 8 };

/* A CI server follows a case from one pipeline to the next by its names, and drops all but one of equal names. */
struct names_given {
    struct numbering names;
    uint32_t *counts;
};

static void make_unique(struct names_given *given, char **name)
{
    uint32_t number = number_of(&given->names, *name, arrlenu(*name));
    if (number == arrlenu(given->counts))
        arrput(given->counts, 0);
    if (++given->counts[number] > 1)
        text_printf(name, " #%u", given->counts[number]);
}

/* A folder that was named after its time or process keeps only its stem: "output" of "output_20260102_155000_81". */
static size_t stable_length(const char *folder, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        size_t digits = strspn(folder + i + 1, "0123456789");
        bool follows_process = i == strlen("process") && !strncmp(folder, "process", i);
        if (!isalnum((unsigned char)folder[i]) && (digits >= DATE_DIGITS || (digits && follows_process)))
            return i;
    }
    return length;
}

struct state {
    struct scope *scope; /* each run has a scope of its own, which ends before the next run */
    struct names_given suites;
};

struct suite_naming {
    struct report *report;
    const depv_result *result;
    char *name;
};

static void name_suite(void *context)
{
    struct suite_naming *naming = context;
    const char *path = naming->result->run, *name = depv_result_name(naming->result);
    path += LESSER(naming->report->common_folder_length, strlen(path));
    text_reset(&naming->name);
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        text_add(&naming->name, arrlenu(naming->name) ? "/" : "");
        text_add_bytes(&naming->name, path, stable_length(path, length));
    }
    if (*name && !naming->result->outcome.trace->job)
        text_printf(&naming->name, ": kernel %s", name);
    make_unique(&((struct state *)naming->report->state)->suites, &naming->name);
}

static void begin(struct report *report)
{
    struct state *state = report->state = NEW_ZEROED(struct state, 1);
    state->scope = current_scope();
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"depverify\">\n", report->file);
}

static void add_attribute(char **text, const char *name, const char *value)
{
    text_printf(text, " %s=\"", name);
    text_add_markup(text, value);
    text_add(text, "\"");
}

static void open_case(char **text, const char *run, const char *name)
{
    text_add(text, "    <testcase");
    add_attribute(text, "classname", run);
    add_attribute(text, "name", name);
    text_add(text, ">");
}

static void open_outcome(char **text, const char *element, const char *type, const char *message)
{
    text_printf(text, "<%s", element);
    if (type)
        add_attribute(text, "type", type);
    add_attribute(text, "message", message);
    text_add(text, ">");
}

struct suite {
    const char *name;
    depv_result *result;
    struct names_given cases;
};

/* "read_before_write of scores: qk_matmul op 2 -> softmax" */
static void name_case(char **name, struct suite *suite, const struct finding *finding)
{
    const struct trace *trace = suite->result->outcome.trace;
    struct topic topic = finding_topic(trace, finding);
    text_add(name, depv_rule_name(finding->rule));
    if (*topic.tensor)
        text_printf(name, " of %s", topic.tensor);
    else if (finding->slot != NO_SLOT)
        text_printf(name, " of slot %d", finding->slot);
    const struct party parties[] = {topic.first, topic.second};
    for (size_t i = 0; i < COUNT_OF(parties); i++) {
        if (parties[i].task == NO_TASK)
            continue;
        struct identity identity = identify(trace, parties[i]);
        text_add(name, i && topic.first.task != NO_TASK ? " -> " : ": ");
        add_common_site(name, &identity);
    }
    make_unique(&suite->cases, name);
}

static void open_fault(char **text, struct suite *suite, size_t index, const depv_finding *finding, const char *element)
{
    char *name = NULL;
    name_case(&name, suite, &suite->result->outcome.findings[index]);
    open_case(text, suite->name, name);
    text_reset(&name);
    text_printf(&name, "%s; %s", finding->headline, finding->advice);
    open_outcome(text, element, finding->level == DEPV_LEVEL_ERROR ? depv_rule_name(finding->rule) : NULL, name);
    arrfree(name);
}

/* A warning is no proof of a fault, so its case is skipped and not failed. */
static void add_fault(char **text, struct suite *suite, const struct keyed *instances, size_t listed)
{
    depv_result *result = suite->result;
    const struct outcome *outcome = &result->outcome;
    const char *element =
        finding_level(&outcome->findings[instances->index]) == DEPV_LEVEL_ERROR ? "failure" : "skipped";
    size_t shown = LESSER(listed, MOST_MESSAGES), count = outcome->groups.sizes[instances->key];
    for (size_t i = 0; i < shown; i++) {
        const depv_finding *finding = describe_finding(&result->describer, outcome, instances[i].index);
        if (i == 0)
            open_fault(text, suite, instances->index, finding, element);
        text_add_markup(text, finding->message);
        text_add(text, "\n");
    }
    if (count > shown)
        text_printf(text, "and %zu more\n", count - shown);
    text_printf(text, "</%s></testcase>\n", element);
}

static void flush_text(char **text, FILE *file)
{
    fputs(*text, file);
    text_reset(text);
}

static void add(struct report *report, depv_result *result)
{
    const struct outcome *outcome = &result->outcome;
    struct suite_naming naming = {report, result, NULL};
    const char *failure = scope_try(((struct state *)report->state)->scope, name_suite, &naming);
    if (failure)
        fail("%s", failure);
    struct suite suite = {naming.name, result};
    struct keyed *by_fault = NULL;
    size_t faults[] = {[DEPV_LEVEL_ERROR] = 0, [DEPV_LEVEL_WARNING] = 0}, fault_count = arrlenu(outcome->groups.sizes);
    FOR_EACH (first, outcome->groups.firsts)
        faults[finding_level(&outcome->findings[*first])]++;
    for (uint32_t i = 0; i < arrlenu(outcome->findings); i++)
        arrput(by_fault, ((struct keyed){outcome->groups.of_finding[i], i, 0}));
    sort_keyed(by_fault, arrlenu(by_fault));

    char *text = NULL;
    text_add(&text, "  <testsuite");
    add_attribute(&text, "name", suite.name);
    text_printf(&text, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\">\n", GREATER(fault_count, 1),
                faults[DEPV_LEVEL_ERROR], result->verdict == DEPV_UNUSABLE, faults[DEPV_LEVEL_WARNING]);
    for (size_t first = 0, end; first < arrlenu(by_fault); first = end) {
        end = lower_bound(by_fault, arrlenu(by_fault), sizeof *by_fault, by_fault[first].key + 1);
        add_fault(&text, &suite, by_fault + first, end - first);
        flush_text(&text, report->file);
    }
    if (fault_count == 0) {
        open_case(&text, suite.name, "no hazards");
        if (result->verdict == DEPV_UNUSABLE) {
            open_outcome(&text, "error", "unusable", result->summary);
            text_add(&text, "</error>");
        }
        text_add(&text, "</testcase>\n");
    }
    text_printf(&text, "    <system-out>%s ", depv_verdict_name(result->verdict));
    text_add_markup(&text, result->run);
    text_add(&text, ": ");
    text_add_markup(&text, result->summary);
    FOR_EACH (note, outcome->notes) {
        text_add(&text, "\nnote: ");
        text_add_markup(&text, *note);
    }
    text_add(&text, "</system-out>\n  </testsuite>\n");
    flush_text(&text, report->file);
}

static void end(struct report *report, depv_verdict worst)
{
    (void)worst;
    fputs("</testsuites>\n", report->file);
}

const struct report_format junit_report = {begin, add, end};
