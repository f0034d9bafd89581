/* One page that needs nothing else: the files of page/, around a JSON report of as many findings as stay quick. */
#include "base/numbering.h"
#include "load/load.h"
#include "report/json_report.h"
#include "report/picture.h"

#define DATA_MARK "{{report}}"

enum { MOST_ON_PAGE = 1000, LEAST_FOR_RUN = 20, MOST_OF_FAULT = 25, MOST_STEPS = 24, USUAL_FINDING_BYTES = 4096 };

static const char page[] = {
#include "page.inc"
    '\0'};

/* A kind is what the page's filters tell apart. */
static bool is_new_kind(struct numbering *kinds, char **key, const struct trace *trace, const struct finding *finding)
{
    char made_up[MADE_UP_NAME_SIZE];
    const char *tensor = finding_topic(trace, finding).tensor;
    text_reset(key);
    text_printf(key, "%d %d %s\n%s", finding->rule, *tensor ? 0 : finding->slot, tensor,
                finding_function(trace, finding, made_up));
    return kinds->count < MOST_ON_PAGE && is_new_key(kinds, *key, strlen(*key));
}

/* What is wrong with the trace itself comes first, then a fault of each kind, then the other faults, then their
 * repetitions; and at each step errors before warnings. */
static uint32_t *choose_findings(const struct outcome *outcome, size_t most)
{
    enum { OF_TRACE, NEW_KIND, NEW_FAULT };
    struct numbering kinds = {0};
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
        else if (repetition == 0 && is_new_kind(&kinds, &key, outcome->trace, finding))
            step = NEW_KIND;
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

/* The page introduces a task in the console's words. */
static void fill_introduction(json_t *object, const depv_finding_task *task, const depv_finding_place *place)
{
    if (!object)
        return;
    struct filler filler = {object, NULL};
    fill_text(&filler, "function", task->function);
    fill_text(&filler, "lead", place->lead);
    fill_text(&filler, "title", place->title);
    fill_text(&filler, "details", place->details);
}

static void fill_words(struct filler *filler, const depv_finding *described)
{
    fill_text(filler, "headline", described->headline);
    fill_text(filler, "consequence", described->consequence);
    fill_text(filler, "fix", described->fix);
    fill_text(filler, "doubt", described->doubt);
    fill_text(filler, "option", described->option);
    fill_introduction(json_object_get(filler->object, "first"), &described->first, described->first_place);
    fill_introduction(json_object_get(filler->object, "second"), &described->second, described->second_place);
    for (size_t i = 0; i < described->step_count; i++)
        fill_introduction(json_array_get(json_object_get(filler->object, "steps"), i), &described->steps[i].task,
                          described->steps[i].place);
}

static void fill_page_finding(struct filler *filler, depv_result *result, uint32_t index)
{
    const struct finding *finding = &result->outcome.findings[index];
    const struct flaw *flaw = finding_flaw(finding);
    depv_finding described = *describe_finding(&result->describer, &result->outcome, index);
    /* The page shows its parts. */
    described.message = "";
    /* A long circle keeps its start and its last step, which closes it. */
    depv_finding_step steps[MOST_STEPS];
    if (described.step_count > MOST_STEPS) {
        fill_number(filler, "stepsLeftOut", (int64_t)(described.step_count - MOST_STEPS));
        memcpy(steps, described.steps, sizeof steps);
        steps[MOST_STEPS - 1] = described.steps[described.step_count - 1];
        described.steps = steps;
        described.step_count = MOST_STEPS;
    }
    fill_finding(filler, &described, &result->outcome, index);
    fill_words(filler, &described);
    fill_number(filler, "index", index);
    if (lacks_order(finding))
        fill_value(filler, "lacksOrder", json_true());
    if (flaw && flaw->kind->second_is_no_task)
        fill_value(&(struct filler){json_object_get(filler->object, "second"), NULL}, "isAbsent", json_true());
}

static void fill_findings(struct filler *run, depv_result *result, size_t most)
{
    const uint32_t *chosen = choose_findings(&result->outcome, most);
    json_t *findings = fill_array(run, "findings");
    FOR_EACH (index, chosen) {
        struct filler filler = fill_object(json_object());
        append_value(findings, filler.object);
        fill_page_finding(&filler, result, *index);
    }
    add_pictures(&result->outcome, chosen, findings);
}

static void add_option(json_t *words, const char *option, const char *const *values)
{
    for (; values && *values; values++) {
        append_value(words, json_of_text(option));
        append_value(words, json_of_text(*values));
    }
}

/* What another command must be given to see the same trace and come to the same verdict. */
static void fill_arguments(struct filler *run, const struct report *report)
{
    json_t *paths = fill_array(run, "paths"), *options = fill_array(run, "options");
    FOR_EACH (own, report->subject->runs)
        append_value(paths, json_of_text(own->run_dir));
    add_option(options, "--atomic", report->options->atomic);
    add_option(options, "--parallel-batches", report->options->parallel_batches);
    add_option(options, "--suppress", report->options->suppress);
}

static void fill_vocabulary(struct filler *run, const struct vocabulary *vocabulary)
{
    fill_value(run, "hidesTasks", json_boolean(vocabulary->hides_tasks));
    fill_value(run, "goesByLines", json_boolean(vocabulary->hides_tasks && !vocabulary->line_verb));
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
    if (report->subject)
        fill_arguments(&run, report);
    if (depv_result_count(result))
        fill_vocabulary(&run, vocabulary_of(result->outcome.trace));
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
