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
    fill_text(filler, "verdict", depv_verdict_name(depv_result_verdict(result)));
    fill_text(filler, "summary", depv_result_summary(result));
    depv_coverage coverage = depv_result_coverage(result);
    struct filler counts = fill_child(filler, "counts");
    fill_number(&counts, "errors", (int64_t)coverage.errors);
    fill_number(&counts, "warnings", (int64_t)coverage.warnings);
    fill_number(&counts, "suppressed", (int64_t)coverage.suppressed);
    fill_number(&counts, "faults", (int64_t)arrlenu(result->outcome.groups.sizes));
    fill_number(&counts, "batches", (int64_t)coverage.batches);
    fill_number(&counts, "tasks", (int64_t)coverage.tasks);
    fill_number(&counts, "edges", (int64_t)coverage.edges);
    fill_number(&counts, "accesses", (int64_t)coverage.accesses);
    json_t *notes = fill_array(filler, "notes");
    for (size_t i = 0; depv_result_note(result, i); i++)
        append_value(notes, json_of_text(depv_result_note(result, i)));
}

static void fill_task(struct filler *finding, const char *key, const depv_finding_task *task, uint32_t batch,
                      const struct access *access)
{
    if (!task->present)
        return;
    struct filler filler = fill_child(finding, key);
    fill_number(&filler, "task", task->id);
    fill_text(&filler, "name", task->name);
    fill_text(&filler, "action", task->action);
    fill_text(&filler, "row", task->trace_row);
    if (access && !access->is_cell)
        fill_hex(&filler, "address", access->begin);
    if (task->batch != batch)
        fill_number(&filler, "batch", task->batch);
    if (task->on_stream)
        fill_hex(&filler, "stream", task->stream);
    fill_text(&filler, "argument", task->argument);
    fill_text(&filler, "memory", task->memory);
    fill_text(&filler, "source", task->source);
    fill_end(&filler);
}

void fill_finding(struct filler *filler, const depv_finding *described, const struct outcome *outcome, size_t index)
{
    const struct finding *finding = &outcome->findings[index];
    fill_text(filler, "rule", depv_rule_name(described->rule));
    fill_text(filler, "category", depv_rule_category(described->rule));
    fill_text(filler, "level", depv_level_name(described->level));
    fill_number(filler, "group", described->group);
    fill_text(filler, "message", described->message);
    if (described->launch)
        fill_number(filler, "launch", described->launch);
    if (described->in_batch)
        fill_number(filler, "batch", described->batch);
    fill_task(filler, "first", &described->first, described->batch, finding->first_access);
    fill_task(filler, "second", &described->second, described->batch, finding->second_access);
    fill_text(filler, "function", described->function);
    if (described->slot != NO_SLOT)
        fill_number(filler, "slot", described->slot);
    fill_text(filler, "tensor", described->tensor);
    fill_text(filler, "cells", described->cells);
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
    write_findings(listing->file, listing->result, SIZE_MAX, render_finding, listing);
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
