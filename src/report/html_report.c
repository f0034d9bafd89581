/* One page that needs nothing else: the files of page/, around a JSON report of as many findings as stay quick. */
#include "report/json_report.h"
#include "report/picture.h"

#define DATA_MARK "{{report}}"

enum { MOST_ON_PAGE = 1000, LEAST_FOR_RUN = 20, MOST_OF_FAULT = 25, USUAL_FINDING_BYTES = 4096 };

static const char page[] = {
#include "page.inc"
    '\0'};

/* What the page's filters tell apart. */
struct subject {
    uint32_t fault_count;
    UT_hash_handle hh;
    char key[];
};

static uint32_t count_fault(struct subject **subjects, char **key, const struct trace *trace,
                            const struct finding *finding)
{
    char made_up[MADE_UP_NAME_SIZE];
    const char *tensor = finding_tensor(trace, finding);
    text_reset(key);
    text_printf(key, "%d %d %s\n%s", finding->rule, *tensor ? 0 : finding->slot, tensor,
                finding_function(trace, finding, made_up));
    size_t length = strlen(*key);
    struct subject *subject;
    HASH_FIND(hh, *subjects, *key, length, subject);
    if (subject)
        return subject->fault_count++;
    if (HASH_COUNT(*subjects) == MOST_ON_PAGE)
        return 1;
    subject = mem_zeroed(1, sizeof *subject + length);
    memcpy(subject->key, *key, length);
    HASH_ADD_KEYPTR(hh, *subjects, subject->key, length, subject);
    return subject->fault_count++;
}

/* What is wrong with the trace itself comes first, then a fault of each subject, then the other faults, then their
 * repetitions; and at each step errors before warnings. */
static uint32_t *choose_findings(const struct outcome *outcome, size_t most)
{
    enum { OF_TRACE, NEW_SUBJECT, NEW_FAULT };
    struct subject *subjects = NULL;
    char *key = NULL;
    struct keyed *ranked = NULL;
    uint32_t *seen = NEW_ZEROED(uint32_t, arrlenu(outcome->groups.sizes)), *chosen = NULL;
    for (uint32_t i = 0; i < arrlenu(outcome->findings); i++) {
        const struct finding *finding = &outcome->findings[i];
        uint64_t repetition = seen[outcome->groups.of_finding[i]]++, step = NEW_FAULT + repetition;
        if (repetition >= MOST_OF_FAULT)
            continue;
        if (finding->rule == DEPV_RULE_INCOMPLETE_TRACE)
            step = OF_TRACE;
        else if (repetition == 0 && count_fault(&subjects, &key, outcome->trace, finding) == 0)
            step = NEW_SUBJECT;
        arrput(ranked, ((struct keyed){step << 1 | finding_level(finding), i, 0}));
    }
    sort_keyed(ranked, arrlenu(ranked));
    size_t count = LESSER(arrlenu(ranked), most);
    for (size_t i = 0; i < count; i++)
        ranked[i].key = ranked[i].index;
    sort_keyed(ranked, count);
    for (size_t i = 0; i < count; i++)
        arrput(chosen, ranked[i].index);
    return chosen;
}

static void fill_rule_counts(struct filler *run, const struct outcome *outcome)
{
    int64_t counts[DEPV_RULE_INCOMPLETE_TRACE + 1] = {0};
    FOR_EACH (finding, outcome->findings)
        counts[finding->rule]++;
    struct filler rules = fill_child(run, "rules");
    for (depv_rule rule = 0; rule < COUNT_OF(counts); rule++)
        if (counts[rule])
            fill_number(&rules, depv_rule_name(rule), counts[rule]);
}

static void fill_findings(struct filler *run, depv_result *result, size_t most)
{
    const uint32_t *chosen = choose_findings(&result->outcome, most);
    json_t *findings = fill_array(run, "findings");
    FOR_EACH (index, chosen) {
        depv_finding described = *describe_finding(&result->describer, &result->outcome, *index);
        struct filler filler = fill_object(json_object());
        append_value(findings, filler.object);
        /* The page shows its two halves. */
        described.message = "";
        fill_finding(&filler, &described, &result->outcome, *index);
        fill_text(&filler, "headline", described.headline);
        fill_text(&filler, "advice", described.advice);
        fill_number(&filler, "groupSize", (int64_t)described.group_size);
    }
    add_pictures(&result->outcome, chosen, findings);
}

/* Only a "<" can end a script element, and JSON has it only in strings. */
static void write_as_script(FILE *file, const char *json)
{
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        fwrite(json, 1, (size_t)(bracket - json), file);
        fputs("\\u003c", file);
    }
    fputs(json, file);
}

static void begin(struct report *report)
{
    fwrite(page, 1, (size_t)(strstr(page, DATA_MARK) - page), report->file);
    begin_json(report);
}

static void add(struct report *report, depv_result *result)
{
    struct filler run = fill_object(json_object());
    fill_run(&run, result);
    fill_rule_counts(&run, &result->outcome);
    fill_findings(&run, result, GREATER(MOST_ON_PAGE / report->run_count, LEAST_FOR_RUN));
    char *text = NULL;
    text_add(&text, report->runs_added ? ",\n" : "\n");
    arrsetcap(text, json_array_size(json_object_get(run.object, "findings")) * USUAL_FINDING_BYTES);
    text_add_json(&text, run.object, JSON_COMPACT);
    json_decref(run.object);
    write_as_script(report->file, text);
}

static void end(struct report *report, depv_verdict worst)
{
    end_json(report, worst);
    fputs(strstr(page, DATA_MARK) + strlen(DATA_MARK), report->file);
}

const struct report_format html_report = {begin, add, end};
