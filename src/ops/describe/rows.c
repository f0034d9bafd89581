#include "ops/describe/rows.h"

#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)OP_HOST_THREAD < MAX_ROW_FIELDS && (int)TENSOR_SGT_SHAPE < MAX_ROW_FIELDS, "the widest rows fit");

depv_field dv_type_field(uint32_t type)
{
    return dv_type_name(type) ? text_field(dv_type_name(type)) : uint_field(type);
}

depv_field dv_format_field(uint32_t word, char text[LABEL_BYTES])
{
    if (!dv_format_name(word))
        return uint_field(word);
    if (format_sub(word) == 0)
        return text_field(dv_format_name(word));
    snprintf(text, LABEL_BYTES, "%s:%" PRIu32, dv_format_name(word), format_sub(word));
    return text_field(text);
}

static depv_field dims_field(const depv_dims *dims)
{
    return (depv_field){.kind = DEPV_FIELD_LIST, .list = dims->dims, .list_length = dims->rank};
}

static depv_field given(bool is_given, depv_field field)
{
    return is_given ? field : (depv_field){.kind = DEPV_FIELD_EMPTY};
}

static depv_field dims_if_given(const depv_dims *dims)
{
    return given(dims->rank != 0, dims_field(dims));
}

void dv_task_row(struct op_row *row, depv_task task)
{
    memset(row->fields, 0, sizeof row->fields);
    row->fields[OP_SEQ] = uint_field(task.batch);
    row->fields[OP_TASK] = uint_field((uint64_t)task.func_idx << OP_BITS | task.op_idx);
}

void dv_op_row(struct op_row *row, const depv_op *op)
{
    dv_task_row(row, op->task);
    depv_field *fields = row->fields;
    fields[OP_NAME] = text_field(op->name);
    fields[OP_TYPE] = text_field(op->type);
    fields[OP_KERNEL] = text_field(op->kernel);
    if (op->model) {
        fields[OP_MODEL] = text_field(op->model->name);
        fields[OP_MODEL_ID] = uint_field(op->model->id);
    }
    fields[OP_DEVICE] = uint_field(op->ids.device);
    fields[OP_STREAM] = uint_field(op->ids.stream);
    fields[OP_DEVICE_TASK] = uint_field(op->ids.task);
    fields[OP_CONTEXT] = uint_field(op->ids.context);
    fields[OP_THREAD] = uint_field(op->ids.thread);
    fields[OP_CORE] = text_field(op->core);
    fields[OP_BLOCKS] = given(op->blocks, uint_field(op->blocks));
    fields[OP_FILE] = text_field(op->op_file);
    fields[OP_FUNCTION] = text_field(op->op_function);
    fields[OP_CHECK_FUNCTION] = text_field(op->check_function);
    fields[OP_PATTERN] = text_field(op->pattern);
    fields[OP_FUSION] = given(op->fusion, text_field(dv_fusion_words[op->fusion]));
    fields[OP_L1_SPACE] = given(op->fusion & DEPV_FUSION_L1, int_field(op->l1_space));
    fields[OP_L1_TYPES] = dims_if_given(&op->l1_fusion_types);
}

static void add_origin(struct op_row *row, const depv_tensor *tensor)
{
    /* Zero is a type and a format too, so only the shape or the operator shows that an origin was given. */
    bool has_origin = tensor->origin_shape.rank || tensor->origin_op || tensor->origin_format || tensor->origin_type;
    if (!has_origin)
        return;
    row->fields[TENSOR_ORIGIN_FORMAT] = dv_format_field(tensor->origin_format, row->formats[1]);
    row->fields[TENSOR_ORIGIN_SHAPE] = dims_if_given(&tensor->origin_shape);
    row->fields[TENSOR_ORIGIN_TYPE] =
        given(tensor->origin_op || tensor->origin_type, dv_type_field(tensor->origin_type));
    row->fields[TENSOR_ORIGIN_OP] = text_field(tensor->origin_op);
    row->fields[TENSOR_ORIGIN_INDEX] = given(tensor->origin_op, uint_field(tensor->origin_index));
}

void dv_tensor_row(struct op_row *row, depv_task task, const struct argument *argument)
{
    const depv_tensor *tensor = &argument->tensor;
    dv_task_row(row, task);
    depv_field *fields = row->fields;
    fields[TENSOR_IO] = text_field(dv_io_words[argument->position.io]);
    fields[TENSOR_INDEX] = uint_field(argument->position.index);
    fields[TENSOR_NAME] = text_field(tensor->name);
    fields[TENSOR_PARAMETER] = given(tensor->parameter, text_field(dv_parameter_words[tensor->parameter]));
    if (tensor->parameter == DEPV_PARAMETER_ABSENT && argument->position.io == IO_INPUT)
        return;

    if (argument->position.io != IO_WORKSPACE || tensor->shape.rank != 0) {
        fields[TENSOR_TYPE] = dv_type_field(tensor->type);
        fields[TENSOR_FORMAT] = dv_format_field(tensor->format, row->formats[0]);
        fields[TENSOR_C0] = given(format_c0(tensor->format), uint_field(format_c0(tensor->format)));
        fields[TENSOR_SHAPE] = dims_field(&tensor->shape);
    }
    uint64_t size = tensor->size ? tensor->size : argument->window.bytes;
    fields[TENSOR_ADDRESS] = address_field(tensor->address);
    fields[TENSOR_SIZE] = given(size || argument->window.kind != WINDOW_NONE, uint_field(size));
    fields[TENSOR_MEMORY] = text_field(dv_memory_kind_words[tensor->memory]);
    fields[TENSOR_SLICE_OFFSET] = dims_if_given(&tensor->slice_offset);
    fields[TENSOR_VALID_SHAPE] = dims_if_given(&tensor->valid_shape);
    fields[TENSOR_SLOT] = given(argument->slot != NO_SLOT, int_field(argument->slot));
    fields[TENSOR_REFERS_TO] = text_field(tensor->refers_to);
    fields[TENSOR_GRAPH_INPUT] = text_field(tensor->graph_input);
    fields[TENSOR_SHAPE_TYPE] = given(tensor->shape_is_tuple, text_field(dv_shape_type_words[tensor->shape_is_tuple]));
    fields[TENSOR_L1_WORKSPACE] = given(tensor->l1_workspace_flag, int_field(tensor->l1_workspace_flag));
    fields[TENSOR_SGT_SHAPE] = dims_if_given(&tensor->sgt_slice_shape);
    add_origin(row, tensor);
}

void dv_write_op_row(const struct file_format *file, const struct op_row *row)
{
    depv_record_row(&(depv_table){file->name, file->columns, file->column_count}, row->fields);
}
