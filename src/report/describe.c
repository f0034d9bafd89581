#include "report/describe.h"

#include "format/op_format.h"
#include "report/advice.h"
#include "trace/names.h"

#include <inttypes.h>

/* A spreadsheet cell holds 32,767 characters. */
enum { CELL_RUNS_IN_TEXT = 8, CELL_RUNS_IN_COLUMN = 1400 };

static void add_cell_runs(char **text, const struct cell_run *cells, size_t most, const char *separator)
{
    for (size_t i = 0; i < LESSER(arrlenu(cells), most); i++) {
        text_add(text, i ? separator : "");
        text_add_number(text, cells[i].first);
        if (cells[i].first != cells[i].last)
            text_printf(text, "-%u", cells[i].last);
    }
    if (arrlenu(cells) > most)
        text_printf(text, "%s... and %zu more runs", separator, arrlenu(cells) - most);
}

void add_cells_text(char **text, const struct cell_run *cells)
{
    text_add(text, arrlenu(cells) == 1 && cells->first == cells->last ? "cell " : "cells ");
    add_cell_runs(text, cells, CELL_RUNS_IN_TEXT, ", ");
}

void add_slot_text(char **text, const struct trace *trace, int32_t slot)
{
    const char *name = slot_name(trace, slot);
    if (name)
        text_printf(text, "tensor '%s' (slot %d)", name, slot);
    else
        text_printf(text, "slot %d", slot);
}

void add_bytes_text(char **text, struct region region)
{
    text_printf(text, "bytes 0x%" PRIx64 "-0x%" PRIx64, region.begin, region.begin + region.run - 1);
    for (uint32_t i = 0; i < region.level_count; i++)
        text_printf(text, ", %" PRIu64 " times at a stride of %" PRIu64, region.levels[i].count,
                    region.levels[i].stride);
}

void add_stream_text(char **text, uint64_t stream)
{
    if (stream <= UINT16_MAX)
        text_printf(text, "stream %" PRIu64, stream);
    else
        text_printf(text, "stream 0x%" PRIx64, stream);
}

static void name_task(char **name, const struct trace *trace, const depv_finding_task *task)
{
    if (task->function == task->label) {
        text_add(name, task->label);
        return;
    }
    text_printf(name, "%s[%" PRIu64 "] op %" PRIu64, task->function, task_func_idx(trace, task->id),
                task_op_idx(trace, task->id));
    if (*task->label)
        text_printf(name, " '%s'", task->label);
}

static void describe_access(depv_finding_task *task, struct task_texts *texts, const struct trace *trace, size_t batch,
                            const struct access *access)
{
    static const char *const actions[] = {
        [ACCESS_READ] = "read", [ACCESS_WRITE] = "written", [ACCESS_ATOMIC] = "updated"};
    task->action = actions[access->kind];
    text_add(&texts->trace_row, (access->is_cell ? dv_cell_file : dv_memory_file).name);
    text_add(&texts->trace_row, ":");
    text_add_number(&texts->trace_row, access->line);
    const struct named_range *range = access_range(trace, access);
    task->memory = range ? range->name : "";
    const struct operator_argument *argument = access_argument(trace, batch, access);
    const char *owner = argument ? operator_name(trace, batch, task->id) : NULL;
    if (argument)
        text_printf(&texts->argument, "%s %u of %s", dv_io_words[argument->io], argument->index,
                    owner ? owner : texts->name);
}

static void describe_origin(depv_finding_task *task, struct task_texts *texts, const struct trace *trace, size_t batch)
{
    const struct launch *launch = task_launch(trace, batch, task->id);
    const struct task_label *label = task_label(trace, batch, task->id);
    task->on_stream = launch != NULL;
    task->stream = launch ? launch->stream : 0;
    task->function = function_called(trace, batch, task->id, texts->function);
    task->label = label_of(trace, batch, task->id);
    name_task(&texts->name, trace, task);
    if (label && *label->file)
        text_printf(&texts->source, "%s:%" PRId64, label->file, label->line);
}

static depv_finding_task describe_side(struct task_texts *texts, const struct trace *trace, size_t batch, int64_t id,
                                       const struct access *access, bool is_brief)
{
    depv_finding_task task = {
        .present = id != NO_TASK, .id = id, .function = "", .label = "", .action = "", .memory = ""};
    text_reset(&texts->name);
    text_reset(&texts->argument);
    text_reset(&texts->source);
    text_reset(&texts->trace_row);
    if (task.present) {
        task.batch = trace->batches[batch].seq;
        if (!is_brief)
            describe_origin(&task, texts, trace, batch);
        if (access)
            describe_access(&task, texts, trace, batch, access);
    }
    task.name = texts->name;
    task.argument = texts->argument;
    task.source = texts->source;
    task.trace_row = texts->trace_row;
    return task;
}

depv_finding_task describe_task(struct task_texts *texts, const struct trace *trace, size_t batch, int64_t id,
                                const struct access *access)
{
    return describe_side(texts, trace, batch, id, access, false);
}

static void add_shared_bytes(char **text, const struct trace *trace, const struct finding *finding)
{
    struct region second = access_region(trace, finding->second_access), shared = second;
    struct region first = finding->first_access ? access_region(trace, finding->first_access) : second;
    if (first.begin == second.begin && same_shape(first, second)) {
        add_bytes_text(text, second);
    } else if (finding->doubt == DOUBT_TOO_MANY_RUNS) {
        text_printf(text, "the views at 0x%" PRIx64 " and 0x%" PRIx64, first.begin, second.begin);
    } else {
        regions_overlap(first, second, MAX_COMPARED_RUNS, &shared);
        add_bytes_text(text, shared);
        text_add(text, first.level_count || second.level_count ? " among others" : "");
    }
}

static void add_data(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    const depv_finding *described = &describer->finding;
    char **text = &describer->headline;
    const char *argument = *described->first.argument ? described->first.argument : described->second.argument;
    size_t before = arrlenu(*text);
    if (finding->slot != NO_SLOT)
        add_slot_text(text, trace, finding->slot);
    else if (*described->tensor)
        text_printf(text, "'%s'", described->tensor);
    else
        text_add(text, argument);
    if (!arrlenu(describer->cell_runs) && finding->second_access->is_cell)
        return;
    text_add(text, arrlenu(*text) > before ? ", " : "");
    if (arrlenu(describer->cell_runs))
        add_cells_text(text, describer->cell_runs);
    else
        add_shared_bytes(text, trace, finding);
}

static void write_headline(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    static const char *const openings[] = {[DEPV_RULE_READ_BEFORE_WRITE] = "read before write of ",
                                           [DEPV_RULE_WRITE_AFTER_READ] = "write after read of ",
                                           [DEPV_RULE_WRITE_AFTER_WRITE] = "write after write of ",
                                           [DEPV_RULE_UNWRITTEN_READ] = "unwritten read of ",
                                           [DEPV_RULE_UNKNOWN_REGION] = "possible conflict on "};
    const depv_finding *described = &describer->finding;
    const struct remark *remark = finding_remark(finding);
    char **text = &describer->headline;
    text_reset(text);
    text_add(text, remark ? remark->headline : openings[finding->rule]);
    if (!remark) {
        add_data(describer, trace, finding);
    } else if (finding->rule == DEPV_RULE_OUT_OF_BOUNDS && finding->slot != NO_SLOT) {
        text_add(text, " of ");
        add_slot_text(text, trace, finding->slot);
    }
    if (finding->first_batch != finding->batch)
        text_printf(text, ", in batches %u and %u", described->first.batch, described->batch);
    else if (described->in_batch)
        text_printf(text, ", in batch %u", described->batch);
    if (described->launch)
        text_printf(text, " of launch %u", described->launch);
}

static void add_task_to_message(char **message, const depv_finding_task *task, const char *separator)
{
    text_printf(message, "%s%s%s%s (task %" PRId64 "%s%s%s%s)", separator, task->action, *task->action ? " by " : "",
                task->name, task->id, *task->argument ? ", " : "", task->argument, *task->source ? ", " : "",
                task->source);
}

/* It leaves out the trace's line numbers, so that it stays the same when the rows are sorted. */
static void write_message(struct describer *describer)
{
    const depv_finding *described = &describer->finding;
    text_reset(&describer->message);
    text_add(&describer->message, describer->headline);
    if (described->first.present)
        add_task_to_message(&describer->message, &described->first, ": ");
    if (described->second.present && described->rule != DEPV_RULE_DANGLING_EDGE)
        add_task_to_message(&describer->message, &described->second, described->first.present ? ", " : ": ");
    text_add(&describer->message, "; ");
    text_add(&describer->message, describer->advice);
}

static void write_brief_message(struct describer *describer)
{
    text_reset(&describer->headline);
    text_reset(&describer->message);
    text_add(&describer->message, describer->finding.needs_barrier ? "needs the barrier of group " : "repeats group ");
    text_add_number(&describer->message, describer->finding.group);
}

static void write_cells(struct describer *describer, const struct finding *finding)
{
    const struct remark *remark = finding_remark(finding);
    arrclear(describer->cell_runs);
    add_finding_cells(finding, &describer->cell_runs);
    tidy_cells(describer->cell_runs);
    text_reset(&describer->cells);
    if (remark) {
        text_add(&describer->cells, remark->cells);
    } else if (arrlenu(describer->cell_runs)) {
        text_add(&describer->cells, "[");
        add_cell_runs(&describer->cells, describer->cell_runs, CELL_RUNS_IN_COLUMN, ";");
        text_add(&describer->cells, "]");
    }
}

const depv_finding *describe_finding(struct describer *describer, const struct outcome *outcome, size_t index)
{
    const struct trace *trace = outcome->trace;
    const struct finding *finding = &outcome->findings[index];
    const struct remark *remark = finding_remark(finding);
    bool in_batch = finding->batch != NO_BATCH;
    struct batch batch = in_batch ? trace->batches[finding->batch] : (struct batch){0};
    depv_finding *described = &describer->finding;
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
        .tensor = finding_tensor(trace, finding),
        .function = finding_function(trace, finding, describer->function),
        .first = describe_side(&describer->first, trace, finding->first_batch, first_task(finding),
                               finding->first_access, describer->is_brief),
        .second = describe_side(&describer->second, trace, finding->batch, second_task(finding), finding->second_access,
                                describer->is_brief),
    };
    if (remark && remark->file) {
        text_printf(&describer->second.trace_row, "%s:%u", remark->file->name, remark->line);
        described->second.trace_row = describer->second.trace_row;
    }
    write_cells(describer, finding);
    text_reset(&describer->advice);
    if (describer->is_brief) {
        write_brief_message(describer);
    } else {
        write_headline(describer, trace, finding);
        add_advice(&describer->advice, trace, finding, described);
        write_message(describer);
    }
    described->cells = describer->cells;
    described->headline = describer->headline;
    described->advice = describer->advice;
    described->message = describer->message;
    return described;
}

const depv_finding *describe_data(struct describer *describer, const struct trace *trace, const struct finding *finding)
{
    describer->finding = (depv_finding){
        .tensor = finding_tensor(trace, finding),
        .first =
            describe_task(&describer->first, trace, finding->first_batch, first_task(finding), finding->first_access),
        .second =
            describe_task(&describer->second, trace, finding->batch, second_task(finding), finding->second_access),
    };
    write_cells(describer, finding);
    text_reset(&describer->headline);
    add_data(describer, trace, finding);
    describer->finding.headline = describer->headline;
    return &describer->finding;
}

void add_batch_text(char **text, const struct trace *trace, size_t batch)
{
    text_printf(text, "batch %u", trace->batches[batch].seq);
    if (trace->launch_count > 1)
        text_printf(text, " of launch %u", trace->batches[batch].launch + 1);
}
