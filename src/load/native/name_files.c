#include "load/native/name_files.h"

#include "format/op_format.h"
#include "trace/names.h"

static struct trace *trace_of(const struct csv_row *row)
{
    return ((struct loader *)row->context)->trace;
}

static const char *text_of(const struct csv_row *row, int column)
{
    return pool_keep_text(&((struct part *)row->part)->pool, row->values[column].text);
}

static struct name name_in(const struct csv_row *row, uint64_t id, int ordinal_column, int name_column)
{
    return (struct name){id, row->values[ordinal_column].bits, text_of(row, name_column)};
}

static void take_function_row(struct csv_row *row)
{
    struct name name = name_in(row, (uint32_t)row->values[FUNCTION_KEY].number, FUNCTION_ORDINAL, FUNCTION_NAME);
    if (*name.name)
        arrput(trace_of(row)->function_names, name);
}

static void take_sync_name_row(struct csv_row *row)
{
    arrput(trace_of(row)->sync_names,
           name_in(row, row->values[SYNC_NAME_OBJECT].bits, SYNC_NAME_ORDINAL, SYNC_NAME_TEXT));
}

static void take_range_row(struct csv_row *row)
{
    const struct csv_value *values = row->values;
    arrput(trace_of(row)->ranges, ((struct named_range){values[RANGE_ID].bits, 0, text_of(row, RANGE_NAME),
                                                        values[RANGE_BASE].bits, values[RANGE_END].bits}));
}

static void take_stream_row(struct csv_row *row)
{
    const struct csv_value *values = row->values;
    arrput(trace_of(row)->streams,
           ((struct stream){values[STREAM_NO].bits, values[STREAM_ORDINAL].bits, text_of(row, STREAM_NAME),
                            values[STREAM_HANDLE].bits, values[STREAM_DEVICE].number, values[STREAM_THREAD].number,
                            (uint8_t)values[STREAM_KIND].number}));
}

/* Each of these files starts with seqNo and taskId. */
#define ADD_TASK_ROW(row, table, type, ...)                                                           \
    (table_mark(&((struct part *)(row)->part)->table, (uint32_t)(row)->values[LAUNCH_SEQ].number, 0), \
     TABLE_ADD(&((struct part *)(row)->part)->table, type) = (type){(row)->values[LAUNCH_TASK].bits, __VA_ARGS__})
#define TASK_COLUMNS [LAUNCH_SEQ] = SEQ_COLUMN, [LAUNCH_TASK] = TASK_COLUMN

static void take_launch_row(struct csv_row *row)
{
    ADD_TASK_ROW(row, launches, struct launch, row->values[LAUNCH_STREAM].bits,
                 (uint32_t)row->values[LAUNCH_STREAM_NO].number, !csv_given(row, LAUNCH_STREAM),
                 row->values[LAUNCH_EARLY].number);
}

static const struct task_label *keep_label(const struct csv_row *row, struct task_label label)
{
    return pool_keep(&((struct part *)row->part)->pool, &label, sizeof label);
}

static void take_label_row(struct csv_row *row)
{
    struct task_label label = {text_of(row, LABEL_TEXT), text_of(row, LABEL_FILE), row->values[LABEL_LINE].number};
    ADD_TASK_ROW(row, labels, struct labelled_task, row->values[LABEL_ORDINAL].bits, keep_label(row, label));
}

static void take_operator_row(struct csv_row *row)
{
    struct task_label label = {text_of(row, OP_NAME), "", 0};
    ADD_TASK_ROW(row, operators, struct labelled_task, 0, keep_label(row, label));
}

static void take_argument_row(struct csv_row *row)
{
    ADD_TASK_ROW(row, arguments, struct operator_argument, row->values[TENSOR_ADDRESS].bits,
                 (uint32_t)row->values[TENSOR_INDEX].number, (uint8_t)row->values[TENSOR_IO].number);
}

static void take_operand_row(struct csv_row *row)
{
    ADD_TASK_ROW(row, operands, struct operand, row->values[OPERAND_BASE].bits, row->values[OPERAND_END].bits,
                 text_of(row, OPERAND_NAME), (uint8_t)row->values[OPERAND_ACCESS].number);
}

struct attempt {
    struct loader *loader;
    struct csv_job job;
    const char *problem;
};

static void attempt_reading(void *context)
{
    struct attempt *attempt = context;
    attempt->problem = read_job(attempt->loader, &attempt->job).problem;
}

void read_name_file(struct loader *loader, struct csv_job job)
{
    job.skips_bad_rows = true;
    struct attempt attempt = {loader, job, NULL};
    const char *failure = scope_try(current_scope(), attempt_reading, &attempt);
    if (failure && !strcmp(failure, OUT_OF_MEMORY))
        fail(OUT_OF_MEMORY);
    if (failure || attempt.problem)
        arrput(loader->trace->notes, mem_printf("some names are missing: %s", failure ? failure : attempt.problem));
}

void read_name_files(struct trace *trace)
{
    static const struct {
        const struct file_format *format;
        row_taker *take_row;
        bool is_by_task;
        struct column columns[TENSOR_ADDRESS + 1];
    } files[] = {
        {&dv_function_file,
         take_function_row,
         false,
         {[FUNCTION_KEY] = KEY_COLUMN(false), [FUNCTION_NAME] = OPTIONAL_TEXT, [FUNCTION_ORDINAL] = ORDINAL_COLUMN}},
        {&dv_sync_name_file,
         take_sync_name_row,
         false,
         {[SYNC_NAME_OBJECT] = {COLUMN_UNSIGNED},
          [SYNC_NAME_TEXT] = OPTIONAL_TEXT,
          [SYNC_NAME_ORDINAL] = ORDINAL_COLUMN}},
        {&dv_range_file,
         take_range_row,
         false,
         {[RANGE_ID] = SEQ_COLUMN,
          [RANGE_BASE] = {COLUMN_UNSIGNED, true},
          [RANGE_END] = {COLUMN_UNSIGNED, true},
          [RANGE_NAME] = OPTIONAL_TEXT}},
        {&dv_stream_file,
         take_stream_row,
         false,
         {[STREAM_NO] = SEQ_COLUMN,
          [STREAM_KIND] = {COLUMN_WORD, true, .words = dv_stream_words},
          [STREAM_HANDLE] = {COLUMN_UNSIGNED, true},
          [STREAM_DEVICE] = {COLUMN_INTEGER, true, INT32_MIN, UINT32_MAX},
          [STREAM_THREAD] = ORDINAL_COLUMN,
          [STREAM_NAME] = OPTIONAL_TEXT,
          [STREAM_ORDINAL] = ORDINAL_COLUMN}},
        {&dv_launch_file,
         take_launch_row,
         true,
         {TASK_COLUMNS, [LAUNCH_STREAM] = {COLUMN_UNSIGNED, .may_be_empty = true},
          [LAUNCH_STREAM_NO] = {COLUMN_INTEGER, true, .max = UINT32_MAX, .fallback = NO_STREAM_NO},
          [LAUNCH_EARLY] = {COLUMN_FLAG, true}}},
        {&dv_label_file,
         take_label_row,
         true,
         {TASK_COLUMNS, [LABEL_TEXT] = OPTIONAL_TEXT, [LABEL_FILE] = OPTIONAL_TEXT,
          [LABEL_LINE] = {COLUMN_INTEGER, true, INT32_MIN, UINT32_MAX}, [LABEL_ORDINAL] = ORDINAL_COLUMN}},
        {&dv_op_file, take_operator_row, true, {TASK_COLUMNS, [OP_NAME] = OPTIONAL_TEXT}},
        {&dv_tensor_file,
         take_argument_row,
         true,
         {TASK_COLUMNS, [TENSOR_IO] = {COLUMN_WORD, .words = dv_io_words}, [TENSOR_INDEX] = SEQ_COLUMN,
          [TENSOR_ADDRESS] = {COLUMN_UNSIGNED, true}}},
        {&dv_operand_file,
         take_operand_row,
         true,
         {TASK_COLUMNS, [OPERAND_ACCESS] = {COLUMN_WORD, .words = dv_access_words}, [OPERAND_BASE] = {COLUMN_UNSIGNED},
          [OPERAND_END] = {COLUMN_UNSIGNED}, [OPERAND_NAME] = OPTIONAL_TEXT}},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct column columns[MAX_COLUMNS] = {0};
        memcpy(columns, files[i].columns, sizeof files[i].columns);
        struct csv_job job = large_file_job(trace->loader, files[i].format, columns, files[i].take_row);
        job.jobs = files[i].is_by_task ? job.jobs : 1; /* the others add to the trace itself */
        read_name_file(trace->loader, job);
    }
}
