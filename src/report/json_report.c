#include "report/json_report.h"

#include "base/parallel.h"

enum { SCHEMA_VERSION = 1 };

struct listing {
    const struct outcome *outcome;
    json_t **objects; /* by worker */
    FILE *file;
    const depv_result *result;
};

void begin_json(struct report *report)
{
    fprintf(report->file, "{\"format\":\"depverify-report\",\"version\":%d,\"runs\":[", SCHEMA_VERSION);
}

void end_json(struct report *report, depv_verdict worst)
{
    fprintf(report->file, "\n],\"verdict\":\"%s\"}\n", depv_verdict_name(worst));
}

void fill_run(struct filler *filler, const depv_result *result)
{
    fill_value(filler, "run", json_of_text(depv_result_run(result)));
    fill_text(filler, "name", depv_result_name(result));
    fill_text(filler, "verdict", depv_verdict_name(depv_result_verdict(result)));
    fill_text(filler, "summary", depv_result_summary(result));
    depv_coverage coverage = depv_result_coverage(result);
    struct filler counts = fill_child(filler, "counts");
    fill_number(&counts, "errors", (int64_t)coverage.errors);
    fill_number(&counts, "warnings", (int64_t)coverage.warnings);
    fill_number(&counts, "suppressed", (int64_t)coverage.suppressed);
    fill_number(&counts, "faults", (int64_t)(arrlenu(result->outcome.groups.sizes) + result->outcome.groups.unlisted));
    fill_number(&counts, "listed", (int64_t)depv_result_count(result));
    if (result->outcome.was_sampled)
        fill_value(&counts, "areLowerBounds", json_true());
    fill_number(&counts, "batches", (int64_t)coverage.batches);
    fill_number(&counts, "tasks", (int64_t)coverage.tasks);
    fill_number(&counts, "edges", (int64_t)coverage.edges);
    fill_number(&counts, "accesses", (int64_t)coverage.accesses);
    json_t *notes = fill_array(filler, "notes");
    for (size_t i = 0; depv_result_note(result, i); i++)
        append_value(notes, json_of_text(depv_result_note(result, i)));
}

static void fill_task(struct filler *filler, const depv_finding_task *task, const depv_finding_place *place,
                      uint32_t batch)
{
    fill_number(filler, "task", task->id);
    fill_text(filler, "name", task->name);
    fill_text(filler, "action", task->action);
    fill_text(filler, "row", task->trace_row);
    if (place->in_job)
        fill_number(filler, "rank", place->rank);
    if (task->batch != batch)
        fill_number(filler, "batch", task->batch);
    if (task->on_stream)
        fill_hex(filler, "stream", task->stream);
    fill_text(filler, "streamName", place->stream);
    fill_text(filler, "argument", task->argument);
    fill_text(filler, "memory", task->memory);
    fill_text(filler, "source", task->source);
    fill_text(filler, "iteration", place->iteration);
}

static void fill_side(struct filler *finding, const char *key, const depv_finding_task *task,
                      const depv_finding_place *place, uint32_t batch, const struct access *access)
{
    if (!task->present)
        return;
    struct filler filler = fill_child(finding, key);
    fill_task(&filler, task, place, batch);
    if (access && !access->is_cell)
        fill_hex(&filler, "address", access->begin);
    fill_end(&filler);
}

static void fill_steps(struct filler *finding, const depv_finding *described)
{
    json_t *steps = described->step_count ? fill_array(finding, "steps") : NULL;
    for (size_t i = 0; i < described->step_count; i++) {
        const depv_finding_step *step = &described->steps[i];
        struct filler filler = fill_object(json_object());
        append_value(steps, filler.object);
        fill_task(&filler, &step->task, step->place, described->batch);
        fill_text(&filler, "text", step->text);
    }
}

void fill_finding(struct filler *filler, const depv_finding *described, const struct outcome *outcome, size_t index)
{
    struct topic topic = finding_topic(outcome->trace, &outcome->findings[index]);
    fill_text(filler, "rule", depv_rule_name(described->rule));
    fill_text(filler, "category", depv_rule_category(described->rule));
    fill_text(filler, "level", depv_level_name(described->level));
    fill_number(filler, "group", described->group);
    fill_number(filler, "instances", (int64_t)described->group_size);
    fill_text(filler, "message", described->message);
    if (described->launch)
        fill_number(filler, "launch", described->launch);
    if (described->in_batch)
        fill_number(filler, "batch", described->batch);
    fill_side(filler, "first", &described->first, described->first_place, described->batch, topic.first.access);
    fill_side(filler, "second", &described->second, described->second_place, described->batch, topic.second.access);
    fill_steps(filler, described);
    fill_text(filler, "kernel", described->kernel);
    fill_text(filler, "function", described->function);
    if (described->slot != NO_SLOT)
        fill_number(filler, "slot", described->slot);
    fill_text(filler, "tensor", described->tensor);
    fill_text(filler, "cells", described->cells);
    fill_text(filler, "elements", described->elements);
    fill_text(filler, "createdAt", described->creation);
    if (described->needs_barrier)
        fill_value(filler, "needsBarrier", json_true());
}

static void render_finding(char **text, const depv_finding *finding, size_t index, unsigned worker, const void *context)
{
    const struct listing *listing = context;
    if (!listing->objects[worker])
        listing->objects[worker] = json_object();
    struct filler filler = fill_object(listing->objects[worker]);
    fill_finding(&filler, finding, listing->outcome, index);
    fill_end(&filler);
    text_add(text, index ? ",\n" : "\n");
    text_add_json(text, filler.object, JSON_COMPACT);
}

static void list_findings(void *context)
{
    const struct listing *listing = context;
    write_findings(listing->file, listing->result, render_finding, listing);
}

static void add(struct report *report, depv_result *result)
{
    struct filler run = fill_object(json_object());
    fill_run(&run, result);
    char *members = NULL;
    text_add_json(&members, run.object, JSON_COMPACT | JSON_EMBED);
    json_decref(run.object);
    fprintf(report->file, "%s\n{%s,\"findings\":[", report->runs_added ? "," : "", members);

    json_t *objects[MAX_JOBS] = {0};
    const char *failure =
        scope_try(current_scope(), list_findings, &(struct listing){&result->outcome, objects, report->file, result});
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        json_decref(objects[i]);
    if (failure)
        fail("%s", failure);
    fputs("]}", report->file);
}

const struct report_format json_report = {begin_json, add, end_json};
