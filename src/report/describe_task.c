#include "report/describe_task.h"

#include "trace/names.h"

#include <inttypes.h>

static void describe_access(depv_finding_task *task, struct task_texts *texts, const struct trace *trace,
                            struct party party)
{
    static const char *const actions[] = {
        [ACCESS_READ] = "read", [ACCESS_WRITE] = "written", [ACCESS_ATOMIC] = "updated"};
    const struct access *access = party.access;
    task->action = actions[access->kind];
    text_printf(&texts->trace_row, "%s:%u", (access->is_cell ? dv_cell_file : dv_memory_file).name, access->line);
    const char *memory = slot_of(trace, party) == NO_SLOT ? tensor_of(trace, party) : NULL;
    task->memory = memory ? memory : "";
    add_argument_name(&texts->argument, trace, party);
}

static void describe_origin(depv_finding_task *task, struct task_texts *texts, const struct trace *trace,
                            struct party party)
{
    const struct launch *launch = task_launch(trace, party.batch, party.task);
    struct identity identity = identify(trace, party);
    task->batch = trace->batches[party.batch].seq;
    task->on_stream = launch && !launch->is_on_host;
    task->stream = task->on_stream ? launch->stream : 0;
    task->function = function_of(&identity, texts->function);
    task->label = identity.label ? identity.label : identity.operator_name ? identity.operator_name : "";
    add_task_name(&texts->name, trace, party.batch, party.task);
    add_source_line(&texts->source, identity.source);
}

depv_finding_task describe_task(struct task_texts *texts, const struct trace *trace, size_t batch, int64_t id,
                                const struct access *access)
{
    struct party party = {(uint32_t)batch, id, access};
    depv_finding_task task = {
        .present = id != NO_TASK, .id = id, .function = "", .label = "", .action = "", .memory = ""};
    text_reset(&texts->name);
    text_reset(&texts->argument);
    text_reset(&texts->source);
    text_reset(&texts->trace_row);
    if (task.present)
        describe_origin(&task, texts, trace, party);
    if (task.present && access)
        describe_access(&task, texts, trace, party);
    task.name = texts->name;
    task.argument = texts->argument;
    task.source = texts->source;
    task.trace_row = texts->trace_row;
    return task;
}

static void add_part(char **text, const char *before, const char *part)
{
    if (*part)
        text_printf(text, "%s%s", before, part);
}

/* "written by", "qk_matmul[1] op 2", "task 65538 on stream 1, kernel.c:31" */
static void introduce_by_task(struct task_texts *texts, const depv_finding_task *task)
{
    text_printf(&texts->lead, *task->action ? "%s by" : "task", task->action);
    text_add(&texts->title, task->name);
    add_part(&texts->details, " on ", texts->stream);
    add_part(&texts->details, ", ", task->argument);
    add_part(&texts->details, ", ", task->source);
    add_part(&texts->details, ", ", texts->iteration);
}

/* "written at", "attention.py:52, iteration 3 of the parallel loop at line 51", or
 * "written by", "kernel scale, argument 1, on queue 2, enqueued at main.c:31" */
static void introduce_by_line(struct task_texts *texts, const depv_finding_task *task, const char *line_verb)
{
    bool line_leads = *task->source && !line_verb;
    text_printf(&texts->lead, "%s%s%s", task->action, *task->action ? " " : "", line_leads ? "at" : "by");
    text_add(&texts->title, line_leads ? task->source : task->name);
    add_part(&texts->title, ", ", task->argument);
    add_part(&texts->title, ", on ", texts->stream);
    if (*task->source && line_verb)
        text_printf(&texts->title, ", %s at %s", line_verb, task->source);
    add_part(&texts->title, ", ", texts->iteration);
}

static void introduce(struct task_texts *texts, const struct trace *trace, struct party party,
                      const depv_finding_task *task)
{
    const struct vocabulary *vocabulary = vocabulary_of(trace);
    add_task_stream(&texts->stream, trace, party.batch, party.task);
    if (vocabulary->add_iteration)
        vocabulary->add_iteration(&texts->iteration, trace, party);
    text_printf(&texts->details, "task %" PRId64, task->id);
    if (vocabulary->hides_tasks)
        introduce_by_line(texts, task, vocabulary->line_verb);
    else
        introduce_by_task(texts, task);
    if (trace->job)
        text_printf(&texts->title, " on rank %u", trace->batches[party.batch].rank);
}

depv_finding_place *describe_place(struct task_texts *texts, const struct trace *trace, struct party party,
                                   const depv_finding_task *task)
{
    char **all[] = {&texts->stream, &texts->iteration, &texts->site, &texts->lead, &texts->title, &texts->details};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        text_reset(all[i]);
    if (party.task != NO_TASK)
        introduce(texts, trace, party, task);
    bool in_job = task->present && trace->job;
    texts->place = (depv_finding_place){in_job,        in_job ? trace->batches[party.batch].rank : 0,
                                        texts->stream, texts->iteration,
                                        texts->site,   texts->lead,
                                        texts->title,  texts->details};
    return &texts->place;
}
