/* The view that can be laid beside msprof's op_summary. */
#include "ops/describe/data_type.h"
#include "report/operators/labels.h"
#include "report/operators/op_views.h"
#include "report/safe_text.h"

#include <inttypes.h>

#define HEADER                                                                                                       \
    "Device_id,Model ID,Task ID,Stream ID,Op Name,OP Type,OP State,Task Type,Block Dim,Mix Block Dim,HF32 Eligible," \
    "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID\n"

static void put_text(FILE *out, const char *text)
{
    char *field = NULL;
    text_add_csv_field(&field, *text ? text : "N/A");
    fputs(field, out);
    arrfree(field);
    fputc(',', out);
}

static void add_shape(char **text, const depv_tensor *tensor)
{
    add_dims(text, &tensor->shape, ",");
}

static void add_type(char **text, const depv_tensor *tensor)
{
    const char *name = dv_type_name(tensor->type);
    if (name)
        text_add(text, tensor->type <= DEPV_DT_DUAL ? name + strlen("DT_") : name);
    else
        text_printf(text, "%" PRIu32, tensor->type);
}

static void add_tensor_format(char **text, const depv_tensor *tensor)
{
    add_format(text, tensor->format);
}

static void put_side(FILE *out, const depv_tensor *tensors, size_t count)
{
    static void (*const adders[])(char **text, const depv_tensor *tensor) = {add_shape, add_type, add_tensor_format};
    char *text = NULL;
    for (size_t column = 0; column < COUNT_OF(adders); column++) {
        /* msprof puts quotes inside the field, which keep a spreadsheet from reading 8,2048 as a number. */
        const char *quote = count && adders[column] == add_shape ? "\"" : "";
        text_reset(&text);
        for (size_t i = 0; i < count; i++) {
            text_add(&text, i ? ";" : quote);
            adders[column](&text, &tensors[i]);
        }
        text_add(&text, quote);
        put_text(out, text);
    }
    arrfree(text);
}

void show_summary(FILE *out, const struct op_tables *tables)
{
    /* At level 0, msprof does not take a type from the task. */
    bool has_types = !tables->imported || tables->has_states;
    fputs(HEADER, out);
    for (size_t i = 0; i < arrlenu(tables->ops); i++) {
        const struct listed_op *listed = &tables->ops[i];
        const depv_op *op = &listed->op;
        uint32_t model = listed->model_id == NOT_GIVEN ? UINT32_MAX : (uint32_t)listed->model_id;
        if (listed->has_ids)
            fprintf(out, "%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",", op->ids.device, model, op->ids.task,
                    op->ids.stream);
        else
            fprintf(out, "N/A,%" PRIu32 ",N/A,N/A,", model);
        put_text(out, op->name);
        put_text(out, has_types ? op->type : "");
        put_text(out, listed->state);
        put_text(out, has_types ? op->core : "");
        fprintf(out, "%" PRIu32 ",%" PRId64 ",", op->blocks, listed->mix_blocks);
        put_text(out, listed->hf32);
        put_side(out, op->inputs, op->input_count);
        put_side(out, op->outputs, op->output_count);
        if (listed->context == NOT_GIVEN)
            fputs("N/A\n", out);
        else
            fprintf(out, "%" PRId64 "\n", listed->context);
    }
}
