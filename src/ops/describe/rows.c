#include "ops/describe/rows.h"

#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"
#include "record/row.h"
#include "record/task.h"

enum { MOST_EMPTY = 32 };
_Static_assert((int)OP_HOST_THREAD < MOST_EMPTY && (int)TENSOR_SGT_SHAPE < MOST_EMPTY, "no row has more fields");

/* Most fields are empty. Their commas are only counted, and written together before the next field that is not. */
struct sparse_row {
    struct row *row;
    size_t empty;
};

static inline struct row *catch_up(struct sparse_row *sparse)
{
    char *at = sparse->empty ? dv_field_begin(sparse->row, MOST_EMPTY) : NULL;
    if (at)
        sparse->row->end = (char *)memset(at, ',', MOST_EMPTY) + sparse->empty;
    sparse->empty = 0;
    return sparse->row;
}

#define IF_GIVEN(is_given, add, sparse, ...) ((is_given) ? add(catch_up(sparse), __VA_ARGS__) : (void)(sparse)->empty++)

static inline void add_text(struct sparse_row *row, const char *text)
{
    IF_GIVEN(text && *text, dv_row_text, row, text);
}

static inline void add_dims(struct sparse_row *row, const depv_dims *dims)
{
    IF_GIVEN(dims->rank, dv_row_int_list, row, dims->dims, dims->rank);
}

static void add_type(struct row *row, uint32_t type)
{
    char label[LABEL_BYTES];
    dv_row_word(row, dv_type_label(type, label));
}

static void add_format(struct row *row, uint32_t word)
{
    char label[LABEL_BYTES];
    dv_row_word(row, dv_format_label(word, label));
}

void dv_write_operator(const depv_op *op)
{
    struct row text;
    dv_row_begin(&text, NULL);
    struct sparse_row row = {&text};
    ROW_INTS(catch_up(&row), op->task.batch, dv_task_id(op->task));
    add_text(&row, op->name);
    add_text(&row, op->type);
    add_text(&row, op->kernel);
    add_text(&row, op->model ? op->model->name : NULL);
    IF_GIVEN(op->model, dv_row_uint, &row, op->model->id);
    ROW_INTS(catch_up(&row), op->ids.device, op->ids.stream, op->ids.task, op->ids.context, op->ids.thread);
    add_text(&row, op->core);
    IF_GIVEN(op->blocks, dv_row_uint, &row, op->blocks);
    add_text(&row, op->op_file);
    add_text(&row, op->op_function);
    add_text(&row, op->check_function);
    add_text(&row, op->pattern);
    IF_GIVEN(op->fusion, dv_row_word, &row, dv_fusion_words[op->fusion]);
    IF_GIVEN(op->fusion & DEPV_FUSION_L1, dv_row_int, &row, op->l1_space);
    add_dims(&row, &op->l1_fusion_types);
    row.empty += OP_HOST_THREAD - OP_L1_TYPES;
    depv_write_operator_row_(OPERATOR_TABLE, catch_up(&row));
}

static void add_storage(struct sparse_row *row, const struct argument *argument)
{
    const depv_tensor *tensor = argument->tensor;
    bool is_typed = argument->position.io != IO_WORKSPACE || tensor->shape.rank != 0;
    IF_GIVEN(is_typed, add_type, row, tensor->type);
    IF_GIVEN(is_typed, add_format, row, tensor->format);
    IF_GIVEN(is_typed, dv_row_int_list, row, tensor->shape.dims, tensor->shape.rank);
    IF_GIVEN(tensor->address, dv_row_hex, row, tensor->address);
    uint64_t size = tensor->size ? tensor->size : argument->window.bytes;
    IF_GIVEN(size || argument->window.kind != WINDOW_NONE, dv_row_uint, row, size);
    IF_GIVEN(tensor->address || tensor->memory, dv_row_word, row, dv_memory_kind_words[tensor->memory]);
    add_dims(row, &tensor->slice_offset);
    add_dims(row, &tensor->valid_shape);
    IF_GIVEN(is_typed && format_c0(tensor->format), dv_row_uint, row, format_c0(tensor->format));

    /* Zero is a type and a format too, so it takes another member to show that such an origin was given. */
    bool has_origin_type = tensor->origin_op || tensor->origin_type;
    IF_GIVEN(has_origin_type, add_type, row, tensor->origin_type);
    IF_GIVEN(has_origin_type || tensor->origin_shape.rank || tensor->origin_format, add_format, row,
             tensor->origin_format);
    add_dims(row, &tensor->origin_shape);
}

void dv_write_tensor(depv_task task, const struct argument *argument)
{
    const depv_tensor *tensor = argument->tensor;
    struct row text;
    dv_row_begin(&text, NULL);
    struct sparse_row row = {&text};
    ROW_INTS(catch_up(&row), task.batch, dv_task_id(task));
    dv_row_word(catch_up(&row), dv_io_words[argument->position.io]);
    dv_row_uint(catch_up(&row), argument->position.index);
    add_text(&row, tensor->name);
    if (tensor->parameter == DEPV_PARAMETER_ABSENT && argument->position.io == IO_INPUT)
        row.empty += TENSOR_PARAMETER - TENSOR_TYPE;
    else
        add_storage(&row, argument);
    IF_GIVEN(tensor->parameter, dv_row_word, &row, dv_parameter_words[tensor->parameter]);
    IF_GIVEN(argument->slot != NO_SLOT, dv_row_int, &row, argument->slot);
    add_text(&row, tensor->refers_to);
    add_text(&row, tensor->graph_input);
    add_text(&row, tensor->origin_op);
    IF_GIVEN(tensor->origin_op, dv_row_uint, &row, tensor->origin_index);
    IF_GIVEN(tensor->shape_is_tuple, dv_row_word, &row, dv_shape_type_words[tensor->shape_is_tuple]);
    IF_GIVEN(tensor->l1_workspace_flag, dv_row_int, &row, tensor->l1_workspace_flag);
    add_dims(&row, &tensor->sgt_slice_shape);
    depv_write_operator_row_(TENSOR_TABLE, catch_up(&row));
}

void dv_drop_tensor(void)
{
    struct row row;
    dv_row_begin(&row, NULL);
    row.error = EINVAL;
    depv_write_operator_row_(TENSOR_TABLE, &row);
}
