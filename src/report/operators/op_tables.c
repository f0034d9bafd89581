#include "report/operators/op_tables.h"

#include "base/sort.h"
#include "base/text.h"
#include "load/columns.h"
#include "load/native/info.h"
#include "load/runs.h"
#include "ops/describe/arguments.h"
#include "ops/describe/data_type.h"
#include "ops/describe/tensor_format.h"
#include "report/safe_text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

/* clang-format off */
#define ID_COLUMN {COLUMN_INTEGER, true, .max = UINT32_MAX}
#define OPTIONAL_ID_COLUMN {COLUMN_INTEGER, true, .max = UINT32_MAX, .fallback = NOT_GIVEN}
#define NEEDED_TEXT {COLUMN_TEXT, .may_be_empty = true}
#define SIGNED_COLUMN {COLUMN_INTEGER, true, -INT64_MAX, INT64_MAX}
#define WORD_COLUMN(list) {COLUMN_WORD, true, .words = (list)}
/* clang-format on */

struct tensor_row {
    uint64_t index;
    uint32_t op, line;
    enum tensor_io io;
    depv_tensor tensor;
};

struct reading {
    const struct op_filter *filter;
    const char *dump_dir;
    enum torn_policy may_be_torn;
    struct op_tables tables;
    struct tensor_row *tensor_rows;
};

static const char *text_of(const struct csv_row *row, int column)
{
    if (!csv_given(row, column))
        return "";
    char *printable = NULL;
    text_add_printable(&printable, row->values[column].text);
    return printable;
}

static depv_dims dims_of(const struct csv_row *row, int column)
{
    depv_dims dims = {0};
    for (; csv_given(row, column) && dims.rank < arrlenu(row->values[column].items); dims.rank++)
        dims.dims[dims.rank] = row->values[column].items[dims.rank];
    return dims;
}

static bool is_number(const char *text, uint64_t most, uint64_t *number)
{
    const char *rest = dv_parse_digits(text, number);
    return rest && !*rest && *number <= most;
}

static uint32_t type_of(struct csv_row *row, int column)
{
    if (!csv_given(row, column))
        return DEPV_DT_UNDEFINED;
    const char *text = row->values[column].text;
    for (uint32_t type = 0; type < DATA_TYPE_COUNT; type++)
        if (dv_type_name(type) && strcasecmp(text, dv_type_name(type)) == 0)
            return type;
    uint64_t number = 0;
    if (!is_number(text, UINT32_MAX, &number))
        csv_reject(row, column, "\"%.40s\" is no data type; expected one like DT_FLOAT16", text);
    return (uint32_t)number;
}

static uint32_t format_of(struct csv_row *row, int column, uint32_t fallback)
{
    if (!csv_given(row, column))
        return fallback;
    const char *text = row->values[column].text;
    size_t length = strcspn(text, ":");
    uint64_t number = 0;
    for (uint32_t base = 0; base < FORMAT_COUNT; base++)
        if (strncasecmp(text, dv_format_name(base), length) == 0 && !dv_format_name(base)[length] &&
            (!text[length] || is_number(text + length + 1, MAX_SUB_FORMAT, &number)))
            return base | (uint32_t)number << SUB_FORMAT_SHIFT;
    if (!is_number(text, UINT32_MAX, &number))
        csv_reject(row, column, "\"%.40s\" is no format; expected one like ND or FRACTAL_Z:32", text);
    return (uint32_t)number;
}

static bool text_passes(const char *pattern, const struct csv_row *row, int column)
{
    const char *text = csv_given(row, column) ? row->values[column].text : "";
    return !pattern || strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

static bool number_passes(int64_t wanted, const struct csv_row *row, int column)
{
    return wanted == NOT_GIVEN || wanted == row->values[column].number;
}

static bool op_row_passes(const struct op_filter *filter, const struct csv_row *row)
{
    return text_passes(filter->name, row, OP_NAME) && text_passes(filter->type, row, OP_TYPE) &&
           text_passes(filter->model, row, OP_MODEL) && number_passes(filter->batch, row, OP_SEQ) &&
           number_passes(filter->task, row, OP_TASK) && number_passes(filter->stream, row, OP_STREAM);
}

static void take_op_row(struct csv_row *row)
{
    struct reading *reading = row->context;
    const struct csv_value *values = row->values;
    reading->tables.has_states |= csv_given(row, OP_STATE);
    if (!op_row_passes(reading->filter, row))
        return;
    struct listed_op listed = {
        .batch = (uint32_t)values[OP_SEQ].number,
        .task = values[OP_TASK].number,
        .line = row->line,
        .has_ids = csv_given(row, OP_DEVICE_TASK),
        .model_id = values[OP_MODEL_ID].number,
        .context = values[OP_CONTEXT].number,
        .mix_blocks = values[OP_MIX_BLOCKS].number,
        .hf32 = text_of(row, OP_HF32),
        .state = text_of(row, OP_STATE),
        .op.name = text_of(row, OP_NAME),
        .op.type = text_of(row, OP_TYPE),
        .op.kernel = text_of(row, OP_KERNEL),
        .op.ids.device = (uint32_t)values[OP_DEVICE].number,
        .op.ids.stream = (uint32_t)values[OP_STREAM].number,
        .op.ids.task = (uint32_t)values[OP_DEVICE_TASK].number,
        .op.core = text_of(row, OP_CORE),
        .op.blocks = (uint32_t)values[OP_BLOCKS].number,
        .op.op_file = text_of(row, OP_FILE),
        .op.op_function = text_of(row, OP_FUNCTION),
        .op.check_function = text_of(row, OP_CHECK_FUNCTION),
        .op.pattern = text_of(row, OP_PATTERN),
        .op.fusion = (uint32_t)values[OP_FUSION].number,
        .op.l1_space = csv_given(row, OP_L1_SPACE) ? values[OP_L1_SPACE].number : -1,
        .op.l1_fusion_types = dims_of(row, OP_L1_TYPES),
    };
    arrput(reading->tables.ops, listed);
}

static int compare_tasks(const void *left, const void *right)
{
    const struct listed_op *a = left, *b = right;
    return a->batch != b->batch ? COMPARE(a->batch, b->batch) : COMPARE(a->task, b->task);
}

static struct listed_op *op_of_row(const struct reading *reading, const struct csv_row *row)
{
    struct listed_op key = {.batch = (uint32_t)row->values[OP_SEQ].number, .task = row->values[OP_TASK].number};
    struct listed_op *ops = reading->tables.ops;
    return ops ? bsearch(&key, ops, arrlenu(ops), sizeof *ops, compare_tasks) : NULL;
}

static void take_tensor_row(struct csv_row *row)
{
    struct reading *reading = row->context;
    const struct csv_value *values = row->values;
    const struct listed_op *op = op_of_row(reading, row);
    if (!op)
        return;
    depv_tensor tensor = {
        .name = text_of(row, TENSOR_NAME),
        .type = type_of(row, TENSOR_TYPE),
        .format = format_of(row, TENSOR_FORMAT, DEPV_FORMAT_ND),
        .shape = dims_of(row, TENSOR_SHAPE),
        .address = values[TENSOR_ADDRESS].bits,
        .size = values[TENSOR_SIZE].bits,
        .memory = (depv_memory)values[TENSOR_MEMORY].number,
        .parameter = (depv_parameter)values[TENSOR_PARAMETER].number,
        .slice_offset = dims_of(row, TENSOR_SLICE_OFFSET),
        .valid_shape = dims_of(row, TENSOR_VALID_SHAPE),
        .graph_input = text_of(row, TENSOR_GRAPH_INPUT),
        .origin_shape = dims_of(row, TENSOR_ORIGIN_SHAPE),
        .origin_op = text_of(row, TENSOR_ORIGIN_OP),
        .origin_index = (uint32_t)values[TENSOR_ORIGIN_INDEX].number,
        .shape_is_tuple = values[TENSOR_SHAPE_TYPE].number,
        .l1_workspace_flag = values[TENSOR_L1_WORKSPACE].number,
        .sgt_slice_shape = dims_of(row, TENSOR_SGT_SHAPE),
    };
    tensor.origin_format = format_of(row, TENSOR_ORIGIN_FORMAT, format_base(tensor.format));
    struct tensor_row taken = {(uint64_t)values[TENSOR_INDEX].number, (uint32_t)(op - reading->tables.ops), row->line,
                               (enum tensor_io)values[TENSOR_IO].number, tensor};
    arrput(reading->tensor_rows, taken);
}

static void take_alert_row(struct csv_row *row)
{
    struct reading *reading = row->context;
    const struct csv_value *values = row->values;
    struct listed_alert alert = {values[ALERT_NUMBER].bits, (uint32_t)values[ALERT_SEQ].number,
                                 values[ALERT_TASK].number, (enum alert_kind)values[ALERT_KIND].number,
                                 text_of(row, ALERT_MESSAGE)};
    arrput(reading->tables.alerts, alert);
}

static void ignore_row(struct csv_row *row)
{
    (void)row;
}

static const char *path_of(const struct reading *reading, const struct file_format *format)
{
    return mem_printf("%s/%s", reading->dump_dir, format->name);
}

static struct csv_outcome read_table(struct reading *reading, const struct file_format *format,
                                     const struct column *columns, void (*take_row)(struct csv_row *row))
{
    struct csv_job job = {.path = path_of(reading, format),
                          .format = format,
                          .columns = columns,
                          .may_be_torn = reading->may_be_torn,
                          .take_row = take_row,
                          .context = reading};
    struct csv_outcome outcome = csv_read(&job);
    if (outcome.empty && job.may_be_torn == TORN_NOTHING)
        fail("%s:1: the file is empty, without even a header; check the original", job.path);
    return outcome;
}

static void read_ops(struct reading *reading)
{
    static const struct column columns[MAX_COLUMNS] = {
        [OP_SEQ] = SEQ_COLUMN,
        [OP_TASK] = TASK_COLUMN,
        [OP_NAME] = NEEDED_TEXT,
        [OP_TYPE] = NEEDED_TEXT,
        [OP_KERNEL] = OPTIONAL_TEXT,
        [OP_MODEL] = OPTIONAL_TEXT,
        [OP_MODEL_ID] = OPTIONAL_ID_COLUMN,
        [OP_DEVICE] = ID_COLUMN,
        [OP_STREAM] = ID_COLUMN,
        [OP_DEVICE_TASK] = ID_COLUMN,
        [OP_CONTEXT] = OPTIONAL_ID_COLUMN,
        [OP_CORE] = OPTIONAL_TEXT,
        [OP_BLOCKS] = ID_COLUMN,
        [OP_FILE] = OPTIONAL_TEXT,
        [OP_FUNCTION] = OPTIONAL_TEXT,
        [OP_CHECK_FUNCTION] = OPTIONAL_TEXT,
        [OP_PATTERN] = OPTIONAL_TEXT,
        [OP_FUSION] = WORD_COLUMN(dv_fusion_words),
        [OP_L1_SPACE] = SIGNED_COLUMN,
        [OP_L1_TYPES] = DIMS_COLUMN(true),
        [OP_MIX_BLOCKS] = ID_COLUMN,
        [OP_HF32] = OPTIONAL_TEXT,
        [OP_STATE] = OPTIONAL_TEXT,
    };
    reading->tables.unfiltered_count = read_table(reading, &dv_op_file, columns, take_op_row).rows;
    struct listed_op *ops = reading->tables.ops;
    if (ops)
        qsort(ops, arrlenu(ops), sizeof *ops, compare_tasks);
    for (size_t i = 1; i < arrlenu(ops); i++)
        if (compare_tasks(&ops[i - 1], &ops[i]) == 0)
            fail("%s:%" PRIu32 ": column taskId: task %" PRId64 " of batch %" PRIu32 " is also on line %" PRIu32
                 ", so their tensors cannot be told apart; give each launch its own task",
                 path_of(reading, &dv_op_file), GREATER(ops[i - 1].line, ops[i].line), ops[i].task, ops[i].batch,
                 LESSER(ops[i - 1].line, ops[i].line));
}

static uint64_t by_place(const void *record, const void *context)
{
    (void)context;
    const struct tensor_row *row = record;
    return ((uint64_t)row->op * IO_COUNT + row->io) << 32 | row->index;
}

/* The rows are in order, so each side of an operator is one stretch of an array. A tensor is smaller than its row, so
 * that array can grow over the rows that are done with, which halves the memory needed. */
static void attach_tensors(struct reading *reading)
{
    depv_tensor *next = (void *)reading->tensor_rows;
    FOR_EACH (row, reading->tensor_rows) {
        depv_op *op = &reading->tables.ops[row->op].op;
        const depv_tensor **first = (const depv_tensor **[]){&op->inputs, &op->outputs, &op->workspaces}[row->io];
        size_t *count = (size_t *[]){&op->input_count, &op->output_count, &op->workspace_count}[row->io];
        if (row->index != *count)
            fail("%s:%" PRIu32 ": column index: %s %" PRIu64 " of this task is %s", path_of(reading, &dv_tensor_file),
                 row->line, dv_io_words[row->io], LESSER(row->index, *count),
                 row->index < *count ? "there twice" : "missing");
        if ((*count)++ == 0)
            *first = next;
        memmove(next++, &row->tensor, sizeof *next);
    }
}

static void read_tensors(struct reading *reading)
{
    static const struct column columns[MAX_COLUMNS] = {
        [TENSOR_SEQ] = SEQ_COLUMN,
        [TENSOR_TASK] = TASK_COLUMN,
        [TENSOR_IO] = {COLUMN_WORD, .words = dv_io_words},
        [TENSOR_INDEX] = SEQ_COLUMN,
        [TENSOR_NAME] = OPTIONAL_TEXT,
        [TENSOR_TYPE] = NEEDED_TEXT,
        [TENSOR_FORMAT] = NEEDED_TEXT,
        [TENSOR_SHAPE] = {COLUMN_LIST, .min = -INT64_MAX, .max = INT64_MAX, .max_items = MAX_DIMS,
                          .may_be_empty = true},
        [TENSOR_ADDRESS] = {COLUMN_UNSIGNED, .may_be_empty = true},
        [TENSOR_SIZE] = {COLUMN_UNSIGNED, true},
        [TENSOR_MEMORY] = WORD_COLUMN(dv_memory_kind_words),
        [TENSOR_SLICE_OFFSET] = DIMS_COLUMN(true),
        [TENSOR_VALID_SHAPE] = DIMS_COLUMN(true),
        [TENSOR_ORIGIN_FORMAT] = OPTIONAL_TEXT,
        [TENSOR_ORIGIN_SHAPE] = DIMS_COLUMN(true),
        [TENSOR_PARAMETER] = WORD_COLUMN(dv_parameter_words),
        [TENSOR_GRAPH_INPUT] = OPTIONAL_TEXT,
        [TENSOR_ORIGIN_OP] = OPTIONAL_TEXT,
        [TENSOR_ORIGIN_INDEX] = ID_COLUMN,
        [TENSOR_SHAPE_TYPE] = WORD_COLUMN(dv_shape_type_words),
        [TENSOR_L1_WORKSPACE] = SIGNED_COLUMN,
        [TENSOR_SGT_SHAPE] = DIMS_COLUMN(true),
    };
    read_table(reading, &dv_tensor_file, columns, take_tensor_row);
    sort_records(reading->tensor_rows, arrlenu(reading->tensor_rows), sizeof *reading->tensor_rows, by_place, NULL);
    attach_tensors(reading);
}

static void read_alerts(struct reading *reading)
{
    static const struct column columns[MAX_COLUMNS] = {
        [ALERT_SEQ] = SEQ_COLUMN,           [ALERT_TASK] = TASK_COLUMN,
        [ALERT_NUMBER] = {COLUMN_UNSIGNED}, [ALERT_KIND] = {COLUMN_WORD, .words = dv_alert_words},
        [ALERT_MESSAGE] = NEEDED_TEXT,
    };
    read_table(reading, &dv_alert_file, columns, take_alert_row);
    sort_records(reading->tables.alerts, arrlenu(reading->tables.alerts), sizeof *reading->tables.alerts, leading_key,
                 NULL);
}

static bool touches(const depv_op *op, uint64_t address)
{
    struct argument argument;
    for (struct argument_walk walk = {.op = op}; dv_next_argument(&walk, &argument);)
        if (dv_window_contains(&argument.window, address))
            return true;
    return false;
}

static void keep_those_at(struct op_tables *tables, uint64_t address)
{
    struct listed_op *kept = NULL;
    FOR_EACH (listed, tables->ops)
        if (touches(&listed->op, address))
            arrput(kept, *listed);
    tables->ops = kept;
}

struct op_tables read_op_tables(const char *path, const struct op_filter *filter)
{
    static const struct column import_columns[MAX_COLUMNS] = {[IMPORT_TOOL] = {COLUMN_TEXT}};
    struct reading reading = {.filter = filter, .dump_dir = locate_run(path).dump_dir};
    reading.may_be_torn = torn_policy_of(reading.dump_dir);
    reading.tables.imported = read_table(&reading, &dv_import_file, import_columns, ignore_row).exists;
    read_ops(&reading);
    read_tensors(&reading);
    read_alerts(&reading);
    if (filter->address)
        keep_those_at(&reading.tables, filter->address);
    return reading.tables;
}
