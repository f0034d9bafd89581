/* The views for people. */
#include "ops/describe/arguments.h"
#include "report/operators/labels.h"
#include "report/operators/op_views.h"

#include <inttypes.h>

enum { WIDEST_COLUMN = 48, MOST_ALERTS = 20 };

static void add_type_and_shape(char **text, const depv_tensor *tensor)
{
    add_short_type(text, tensor->type);
    text_add(text, "[");
    add_dims(text, &tensor->shape, ",");
    text_add(text, "]");
}

static void add_side(char **text, const depv_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(text, " ");
        if (tensors[i].parameter == DEPV_PARAMETER_ABSENT)
            text_add(text, "-");
        else
            add_type_and_shape(text, &tensors[i]);
    }
}

static void add_labelled_dims(char **text, const char *label, const depv_dims *dims)
{
    if (dims->rank == 0)
        return;
    text_printf(text, ", %s [", label);
    add_dims(text, dims, ",");
    text_add(text, "]");
}

static void add_details(char **text, const depv_tensor *tensor)
{
    if (tensor->type == DEPV_DT_UNDEFINED && tensor->shape.rank == 0) {
        text_add(text, "untyped");
    } else {
        add_type_and_shape(text, tensor);
        text_add(text, " ");
        add_format(text, tensor->format);
    }
    if (tensor->size)
        text_printf(text, ", %" PRIu64 " bytes", tensor->size);
    if (tensor->address)
        text_printf(text, " at 0x%" PRIx64, tensor->address);
    if (tensor->memory != DEPV_MEMORY_DDR)
        text_printf(text, " in %s", dv_memory_kind_words[tensor->memory]);
    add_labelled_dims(text, "offset", &tensor->slice_offset);
    add_labelled_dims(text, "valid shape", &tensor->valid_shape);
    add_labelled_dims(text, "origin shape", &tensor->origin_shape);
    if (*tensor->graph_input)
        text_printf(text, ", from graph input %s", tensor->graph_input);
    if (*tensor->origin_op)
        text_printf(text, ", output %" PRIu32 " of %s before fusion", tensor->origin_index, tensor->origin_op);
}

static void add_tensor_lines(char **text, const depv_op *op)
{
    struct argument argument;
    for (struct argument_walk walk = {.op = op}; dv_next_argument(&walk, &argument);) {
        const depv_tensor *tensor = argument.tensor;
        text_printf(text, "\n%21s %" PRIu64 "%s%s: ", dv_io_words[argument.position.io], argument.position.index,
                    *tensor->name ? " " : "", tensor->name);
        if (tensor->parameter == DEPV_PARAMETER_ABSENT)
            text_add(text, "absent");
        else
            add_details(text, tensor);
    }
}

static void add_signature(char **text, const depv_op *op)
{
    add_side(text, op->inputs, op->input_count);
    if (op->input_count + op->output_count > 0)
        text_add(text, " ->");
    add_side(text, op->outputs, op->output_count);
}

static const char *or_dash(const char *text)
{
    return *text ? text : "-";
}

static void show_ops(FILE *out, struct listed_op *ops, void (*add_tensors)(char **text, const depv_op *op))
{
    size_t name_width = strlen("name"), type_width = strlen("type");
    FOR_EACH (listed, ops) {
        name_width = GREATER(name_width, LESSER(strlen(listed->op.name), WIDEST_COLUMN));
        type_width = GREATER(type_width, LESSER(strlen(listed->op.type), WIDEST_COLUMN));
    }
    if (ops)
        fprintf(out, "%5s %10s %6s  %-*s  %-*s  tensors\n", "batch", "task", "stream", (int)name_width, "name",
                (int)type_width, "type");
    char *tensors = NULL;
    FOR_EACH (listed, ops) {
        text_reset(&tensors);
        add_tensors(&tensors, &listed->op);
        fprintf(out, "%5" PRIu32 " %10" PRId64 " %6" PRIu32 "  %-*s  %-*s%s\n", listed->batch, listed->task,
                listed->op.ids.stream, (int)name_width, or_dash(listed->op.name),
                *tensors == ' ' ? (int)type_width + 1 : 0, or_dash(listed->op.type), tensors);
    }
}

static void show_alerts(FILE *out, struct listed_alert *alerts)
{
    size_t shown[ALERT_FAULT + 1] = {0}, left_out = 0;
    FOR_EACH (alert, alerts) {
        size_t earlier = shown[alert->kind]++;
        if (earlier >= MOST_ALERTS)
            left_out++;
        else
            fprintf(out, "%s%s: %s (batch %" PRIu32 ", task %" PRId64 ")\n", earlier ? "" : "first ",
                    dv_alert_words[alert->kind], alert->message, alert->batch, alert->task);
    }
    if (left_out)
        fprintf(out, "%zu more in %s\n", left_out, dv_alert_file.name);
}

static void show_listing(FILE *out, const struct op_tables *tables, void (*add_tensors)(char **text, const depv_op *op))
{
    show_ops(out, tables->ops, add_tensors);
    char *count = NULL;
    if (arrlenu(tables->ops) != tables->unfiltered_count)
        text_printf(&count, "%zu of ", arrlenu(tables->ops));
    text_add_count(&count, tables->unfiltered_count, "operator", "operators");
    fprintf(out, "%s\n", count);
    if (tables->imported)
        fputs(NO_ADDRESSES_NOTE "\n", out);
    show_alerts(out, tables->alerts);
}

void show_table(FILE *out, const struct op_tables *tables)
{
    show_listing(out, tables, add_signature);
}

void show_tensors(FILE *out, const struct op_tables *tables)
{
    show_listing(out, tables, add_tensor_lines);
}
