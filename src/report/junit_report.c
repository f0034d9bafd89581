/* JUnit XML: a suite for each run and a case for each fault, since a CI server would choke on one for each finding. */
#include "report/markup.h"
#include "report/report.h"

enum { MOST_MESSAGES = 20 };

static void begin(struct report *report)
{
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

static void open_fault(char **text, const char *run, const depv_finding *finding, const char *element)
{
    char *name = NULL;
    text_add(&name, finding->headline);
    if (finding->first.present)
        text_printf(&name, ": %s%s", finding->first.name, finding->second.present ? " -> " : "");
    if (finding->second.present)
        text_printf(&name, "%s%s", finding->first.present ? "" : ": ", finding->second.name);
    open_case(text, run, name);
    open_outcome(text, element, finding->level == DEPV_LEVEL_ERROR ? depv_rule_name(finding->rule) : NULL,
                 finding->advice);
    arrfree(name);
}

/* A warning is no proof of a fault, so its case is skipped and not failed. */
static void add_fault(char **text, depv_result *result, const struct keyed *instances, size_t count)
{
    const struct outcome *outcome = &result->outcome;
    const char *element =
        finding_level(&outcome->findings[instances->index]) == DEPV_LEVEL_ERROR ? "failure" : "skipped";
    for (size_t i = 0; i < LESSER(count, MOST_MESSAGES); i++) {
        const depv_finding *finding = describe_finding(&result->describer, outcome, instances[i].index);
        if (i == 0)
            open_fault(text, result->run, finding, element);
        text_add_markup(text, finding->message);
        text_add(text, "\n");
    }
    if (count > MOST_MESSAGES)
        text_printf(text, "and %zu more, which are in the CSV and JSON reports\n", count - MOST_MESSAGES);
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
    const size_t *sizes = outcome->groups.sizes;
    struct keyed *by_fault = NULL;
    size_t faults[] = {[DEPV_LEVEL_ERROR] = 0, [DEPV_LEVEL_WARNING] = 0}, fault_count = arrlenu(sizes);
    FOR_EACH (first, outcome->groups.firsts)
        faults[finding_level(&outcome->findings[*first])]++;
    for (uint32_t i = 0; i < arrlenu(outcome->findings); i++)
        arrput(by_fault, ((struct keyed){outcome->groups.of_finding[i], i, 0}));
    sort_keyed(by_fault, arrlenu(by_fault));

    char *text = NULL;
    text_add(&text, "  <testsuite");
    add_attribute(&text, "name", result->run);
    text_printf(&text, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\">\n", GREATER(fault_count, 1),
                faults[DEPV_LEVEL_ERROR], result->verdict == DEPV_UNUSABLE, faults[DEPV_LEVEL_WARNING]);
    for (size_t fault = 0, first = 0; first < arrlenu(by_fault); first += sizes[fault++]) {
        add_fault(&text, result, by_fault + first, sizes[fault]);
        flush_text(&text, report->file);
    }
    if (fault_count == 0) {
        open_case(&text, result->run, "no hazards");
        if (result->verdict == DEPV_UNUSABLE) {
            open_outcome(&text, "error", "unusable", result->summary);
            text_add(&text, "</error>");
        }
        text_add(&text, "</testcase>\n");
    }
    text_printf(&text, "    <system-out>%s: ", depv_verdict_name(result->verdict));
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
