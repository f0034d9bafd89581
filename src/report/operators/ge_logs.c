/* The views that repeat GE's debug logs, down to their spaces and full stops. */
#include "ops/describe/task_info.h"
#include "ops/describe/tensor_format.h"
#include "report/operators/labels.h"
#include "report/operators/op_views.h"

#include <inttypes.h>

struct side {
    const char *word;
    const depv_tensor *tensors;
    size_t count;
};

void show_task_info(FILE *out, const struct op_tables *tables)
{
    for (size_t i = 0; i < arrlenu(tables->ops); i++) {
        size_t length = dv_task_info(&tables->ops[i].op, NULL, 0);
        char *line = NEW_ARRAY(char, length + 1);
        fwrite(line, 1, dv_task_info(&tables->ops[i].op, line, length + 1), out);
        mem_free(line);
    }
}

static void add_list_field(char **text, const char *key, const depv_dims *dims, bool bracketed)
{
    text_printf(text, "\n%s : %s", key, bracketed ? "[{" : "{");
    add_dims(text, dims, ",");
    text_add(text, bracketed ? "}]" : "}");
}

static void add_tensor(char **text, const depv_tensor *tensor)
{
    text_printf(text, "\nname : %s", tensor->name);
    add_list_field(text, "shape", &tensor->shape, true);
    add_list_field(text, "origin shape", &tensor->origin_shape, true);
    text_printf(text, "\nshape type : %d\nformat : ", tensor->shape_is_tuple);
    add_format(text, format_base(tensor->format));
    text_printf(text, "\nsub_format : %" PRIu32 "\norigin format : ", format_sub(tensor->format));
    add_format(text, format_base(tensor->origin_format));
    text_add(text, "\ndtype : ");
    add_short_type(text, tensor->type);
    text_printf(text, "\naddr type : %d\nL1WorkspaceFlag : %" PRId64, (int)tensor->memory, tensor->l1_workspace_flag);
    add_list_field(text, "slice offset", &tensor->slice_offset, false);
    add_list_field(text, "valid shape", &tensor->valid_shape, false);
    add_list_field(text, "sgt slice shape", &tensor->sgt_slice_shape, false);
}

static void add_parameters(char **text, struct side side)
{
    static const int tensor_types[] = {[DEPV_PARAMETER_REQUIRED] = 0,
                                       [DEPV_PARAMETER_OPTIONAL] = 1,
                                       [DEPV_PARAMETER_ABSENT] = 1,
                                       [DEPV_PARAMETER_LIST] = 2,
                                       [DEPV_PARAMETER_LIST_NEXT] = 2};
    text_printf(text, "Dump Op info %ss, ", side.word);
    for (size_t i = 0, parameters = 0; i < side.count; i++) {
        const depv_tensor *tensor = &side.tensors[i];
        if (tensor->parameter != DEPV_PARAMETER_LIST_NEXT || i == 0)
            text_printf(text, "\ntensor[%zu]\ntensor type : %d", parameters++, tensor_types[tensor->parameter]);
        if (tensor->parameter != DEPV_PARAMETER_ABSENT)
            add_tensor(text, tensor);
    }
    text_add(text, "\n.\n");
}

static size_t present_count(struct side side)
{
    size_t count = 0;
    for (size_t i = 0; i < side.count; i++)
        count += side.tensors[i].parameter != DEPV_PARAMETER_ABSENT;
    return count;
}

static void add_memory_types(char **text, struct side side)
{
    static const int codes[] = {
        [DEPV_MEMORY_DDR] = 4, [DEPV_MEMORY_UB] = 32768, [DEPV_MEMORY_L1] = 65536, [DEPV_MEMORY_L2] = 131072};
    text_printf(text, ", %s size [%zu], type [", side.word, present_count(side));
    for (size_t i = 0; i < side.count; i++)
        if (side.tensors[i].parameter != DEPV_PARAMETER_ABSENT)
            text_printf(text, "%d ", codes[side.tensors[i].memory]);
    text_add(text, "]");
}

static void add_numbers(char **text, const depv_dims *dims)
{
    add_dims(text, dims, " ");
    text_add(text, dims->rank ? " " : "");
}

static void add_windows(char **text, struct side side, bool offsets)
{
    text_printf(text, " slice_%s_%s size [%zu], type [", side.word, offsets ? "offset" : "shape", present_count(side));
    for (size_t i = 0, present = 0; i < side.count; i++) {
        if (side.tensors[i].parameter == DEPV_PARAMETER_ABSENT)
            continue;
        text_printf(text, " %s %s%zu: ", offsets ? "slice offset" : "valid shape", side.word, present++);
        add_numbers(text, offsets ? &side.tensors[i].slice_offset : &side.tensors[i].valid_shape);
    }
    text_add(text, "]");
}

static void add_l1_fusion_types(char **text, const depv_dims *types)
{
    text_printf(text, " op_l1_fusion_type size [%" PRIu32 "], type [", types->rank);
    for (size_t i = 0; i < types->rank; i++) {
        text_printf(text, " L1 fusion type%zu: ", i);
        add_numbers(text, types);
    }
    text_add(text, "],");
}

static void add_fusion(char **text, const depv_op *op, uint32_t level, struct side inputs, struct side outputs)
{
    text_printf(text, "Dump %s Op info[%s, %s]", dv_fusion_words[level], op->name, op->type);
    add_memory_types(text, inputs);
    add_memory_types(text, outputs);
    text_printf(text, ".\nDump %s Op info.", dv_fusion_words[level]);
    if (level == DEPV_FUSION_L1)
        add_l1_fusion_types(text, &op->l1_fusion_types);
    for (int offsets = 0; offsets < 2; offsets++) {
        text_add(text, offsets ? "," : "");
        add_windows(text, inputs, offsets);
        text_add(text, ".");
        add_windows(text, outputs, offsets);
    }
    if (level == DEPV_FUSION_L1)
        text_printf(text, ", l1space [%" PRId64 "]", op->l1_space);
    text_add(text, ".\n");
}

void show_attributes(FILE *out, const struct op_tables *tables)
{
    char *text = NULL;
    for (size_t i = 0; i < arrlenu(tables->ops); i++) {
        const depv_op *op = &tables->ops[i].op;
        struct side inputs = {"input", op->inputs, op->input_count},
                    outputs = {"output", op->outputs, op->output_count};
        text_reset(&text);
        for (uint32_t level = DEPV_FUSION_L1; level <= DEPV_FUSION_L2; level++)
            if (op->fusion & level)
                add_fusion(&text, op, level, inputs, outputs);
        text_printf(&text,
                    "Dump Op info. \nname : %s\nOpFileName : %s\nOpFuncName : %s\nCheckSupportedFunc : %s\n"
                    "Pattern : %s\nKernelName : %s\nL1Space : %" PRId64 "\n.\n",
                    op->name, op->op_file, op->op_function, op->check_function, op->pattern, op->kernel, op->l1_space);
        add_parameters(&text, inputs);
        add_parameters(&text, outputs);
        fputs(text, out);
    }
}
