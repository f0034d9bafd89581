#include "report/describe.h"

#include "check/site.h"

enum { MOST_STEPS_IN_MESSAGE = 16 };

void add_batch_text(char **text, const struct trace *trace, size_t batch)
{
    text_printf(text, "batch %u", trace->batches[batch].seq);
    if (trace->launch_count > 1)
        text_printf(text, " of launch %u", trace->batches[batch].launch + 1);
    if (trace->job)
        text_printf(text, " of rank %u", trace->batches[batch].rank);
}

static void set_row(struct task_texts *texts, depv_finding_task *task, const struct file_format *file, uint32_t line)
{
    if (!file || !line)
        return;
    text_reset(&texts->trace_row);
    text_printf(&texts->trace_row, "%s:%u", file->name, line);
    task->trace_row = texts->trace_row;
}

static void complete_flaw_tasks(struct describer *describer, const struct trace *trace, const struct flaw *flaw)
{
    const struct flaw_kind *kind = flaw->kind;
    depv_finding *described = &describer->finding;
    struct flaw_subject subject = kind->subject ? kind->subject(trace, flaw) : (struct flaw_subject){0};
    set_row(&describer->first, &described->first, subject.first_file, subject.first_line);
    set_row(&describer->second, &described->second, kind->file, flaw->line);
    if (kind->first_action)
        described->first.action = kind->first_action;
    if (kind->second_action)
        described->second.action = kind->second_action;
}

static void describe_parties(struct describer *describer, const struct trace *trace, const struct finding *finding,
                             const struct topic *topic)
{
    depv_finding *described = &describer->finding;
    described->tensor = topic->tensor;
    described->first =
        describe_task(&describer->first, trace, finding->first_batch, first_task(finding), topic->first.access);
    described->second =
        describe_task(&describer->second, trace, finding->batch, second_task(finding), topic->second.access);
    if (finding_flaw(finding))
        complete_flaw_tasks(describer, trace, finding->flaw);
    described->first_place = describe_place(&describer->first, trace, topic->first, &described->first);
    described->second_place = describe_place(&describer->second, trace, topic->second, &described->second);

    struct identity first = identify(trace, topic->first), second = identify(trace, topic->second);
    add_site(&describer->first.site, trace, topic->first, &first);
    add_second_site(&describer->second.site, trace, topic, &second);
    describer->first.place.site = describer->first.site;
    describer->second.place.site = describer->second.site;

    if (vocabulary_of(trace)->creation && topic->second.access)
        add_source_line(&describer->creation, trace->vocabulary->creation(trace, topic->second));
    described->creation = describer->creation;
}

static void add_data(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    depv_finding *described = &describer->finding;
    add_finding_cells(trace, finding, &describer->cell_runs);
    tidy_cells(describer->cell_runs);
    add_cells_column(&describer->cells, describer->cell_runs);
    add_elements_text(&describer->elements, trace, finding, describer->cell_runs);

    char **text = &describer->headline;
    size_t before = arrlenu(*text);
    add_tensor_text(text, trace, described->tensor, finding->slot);
    if (arrlenu(*text) == before && !vocabulary_of(trace)->hides_tasks)
        text_add(text, *described->first.argument ? described->first.argument : described->second.argument);
    text_printf(text, "%s%s", arrlenu(*text) > before && *describer->elements ? ", " : "", describer->elements);
}

static void add_where(char **text, const struct trace *trace, const depv_finding *described)
{
    const depv_finding_place *first = described->first_place, *second = described->second_place;
    bool spans_ranks = first->in_job && second->in_job && first->rank != second->rank;
    /* The steps of a circle name their own ranks, which may be many. */
    if (second->in_job && described->step_count)
        return;
    if (spans_ranks) {
        text_printf(text, ", between ranks %u and %u", first->rank, second->rank);
    } else if (vocabulary_of(trace)->hides_tasks) {
        if (described->launch)
            text_printf(text, ", in launch %u", described->launch);
    } else if (described->in_batch) {
        if (described->first.present && described->first.batch != described->batch)
            text_printf(text, ", in batches %u and %u", described->first.batch, described->batch);
        else
            text_printf(text, ", in batch %u", described->batch);
        if (described->launch)
            text_printf(text, " of launch %u", described->launch);
        if (second->in_job)
            text_printf(text, " of rank %u", second->rank);
    }
    if (*described->kernel)
        text_printf(text, "%s kernel %s", described->launch && vocabulary_of(trace)->hides_tasks ? " of" : ", in",
                    described->kernel);
}

static void word_accesses(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    static const char *const openings[] = {[DEPV_RULE_READ_BEFORE_WRITE] = "read before write of ",
                                           [DEPV_RULE_WRITE_AFTER_READ] = "write after read of ",
                                           [DEPV_RULE_WRITE_AFTER_WRITE] = "write after write of ",
                                           [DEPV_RULE_UNWRITTEN_READ] = "unwritten read of "};
    text_add(&describer->headline, finding->rule == DEPV_RULE_UNKNOWN_REGION ? "possible " : "");
    text_add(&describer->headline, openings[underlying_rule(finding)]);
    add_data(describer, trace, finding);
}

static void describe_steps(struct describer *describer, const struct trace *trace)
{
    FOR_EACH (step, describer->flaw_steps) {
        size_t index = arrlenu(describer->steps);
        if (index == arrlenu(describer->step_texts))
            arrput(describer->step_texts, NEW_ZEROED(struct task_texts, 1));
        struct task_texts *texts = describer->step_texts[index];
        depv_finding_task task = describe_task(texts, trace, step->party.batch, step->party.task, step->party.access);
        depv_finding_step described = {task, describe_place(texts, trace, step->party, &task),
                                       step->text ? step->text : ""};
        arrput(describer->steps, described);
    }
    describer->finding.steps = describer->steps;
    describer->finding.step_count = arrlenu(describer->steps);
}

static void word_flaw(struct describer *describer, const struct trace *trace, const struct flaw *flaw)
{
    const struct flaw_kind *kind = flaw->kind;
    text_add(&describer->headline, kind->headline ? kind->headline : "");
    text_add(&describer->advice, kind->advice ? kind->advice : "");
    if (kind->word)
        kind->word(trace, flaw,
                   &(struct wording){&describer->finding, &describer->headline, &describer->advice, &describer->cells,
                                     &describer->flaw_steps});
    if (kind->rule == DEPV_RULE_OUT_OF_BOUNDS && (*describer->finding.tensor || flaw->slot != NO_SLOT)) {
        text_add(&describer->headline, kind->file == &dv_cell_file ? " of " : ", in ");
        add_tensor_text(&describer->headline, trace, describer->finding.tensor, flaw->slot);
    }
    describe_steps(describer, trace);
}

static void add_mention(char **message, const char **separator, const depv_finding_task *task,
                        const depv_finding_place *place)
{
    if (!*place->title)
        return;
    text_printf(message, "%s%s%s%s (%s)", *separator, *task->action ? place->lead : "", *task->action ? " " : "",
                place->title, place->details);
    *separator = ", ";
}

/* It leaves out the trace's line numbers, so that it stays the same when the rows are sorted. */
static void write_message(struct describer *describer)
{
    const depv_finding *described = &describer->finding;
    char **message = &describer->message;
    const char *separator = ": ";
    text_add(message, describer->headline);
    for (size_t i = 0; i < LESSER(described->step_count, MOST_STEPS_IN_MESSAGE); i++) {
        add_mention(message, &separator, &described->steps[i].task, described->steps[i].place);
        text_printf(message, "%s%s", *described->steps[i].text ? " " : "", described->steps[i].text);
    }
    if (described->step_count > MOST_STEPS_IN_MESSAGE)
        text_printf(message, ", and %zu more", described->step_count - MOST_STEPS_IN_MESSAGE);
    if (!described->step_count) {
        add_mention(message, &separator, &described->first, described->first_place);
        add_mention(message, &separator, &described->second, described->second_place);
    }
    if (*described->creation)
        text_printf(message, "; it was created at %s", described->creation);
    text_printf(message, "; %s", describer->advice);
}

static void start(struct describer *describer)
{
    char **texts[] = {&describer->cells,    &describer->elements, &describer->creation,
                      &describer->headline, &describer->advice,   &describer->message};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_reset(texts[i]);
    arrclear(describer->cell_runs);
    arrclear(describer->flaw_steps);
    arrclear(describer->steps);
    describer->finding = (depv_finding){0};
}

static const depv_finding *finish(struct describer *describer)
{
    depv_finding *described = &describer->finding;
    described->cells = describer->cells;
    described->elements = describer->elements;
    described->headline = describer->headline;
    described->advice = describer->advice;
    described->message = describer->message;
    return described;
}

const depv_finding *describe_finding(struct describer *describer, const struct outcome *outcome, size_t index)
{
    const struct trace *trace = outcome->trace;
    const struct finding *finding = &outcome->findings[index];
    struct topic topic = finding_topic(trace, finding);
    bool in_batch = finding->batch != NO_BATCH;
    struct batch batch = in_batch ? trace->batches[finding->batch] : (struct batch){0};
    const char *kernel = kernel_of(trace, finding->batch);
    depv_finding *described = &describer->finding;
    start(describer);
    *described = (depv_finding){
        .rule = finding->rule,
        .level = finding_level(finding),
        .in_batch = in_batch,
        .needs_barrier = finding->needs_barrier,
        .launch = in_batch && trace->launch_count > 1 ? batch.launch + 1 : 0,
        .batch = batch.seq,
        .slot = finding->slot,
        .group = outcome->groups.of_finding[index],
        .group_size = outcome->groups.sizes[outcome->groups.of_finding[index]],
        .function = finding_function(trace, finding, describer->function),
        .kernel = kernel ? kernel : "",
    };
    describe_parties(describer, trace, finding, &topic);
    if (finding_flaw(finding))
        word_flaw(describer, trace, finding->flaw);
    else
        word_accesses(describer, trace, finding);
    add_where(&describer->headline, trace, described);
    finish(describer);
    advise(&describer->parts, &describer->advice, outcome, finding, described);
    write_message(describer);
    return finish(describer);
}

const depv_finding *describe_data(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    struct topic topic = finding_topic(trace, finding);
    start(describer);
    describe_parties(describer, trace, finding, &topic);
    add_data(describer, trace, finding);
    return finish(describer);
}
