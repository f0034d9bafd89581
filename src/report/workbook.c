#include "report/workbook.h"

#include "check/order/paths.h"
#include "csv/csv_field.h"
#include "format/op_format.h"
#include "format/trace_files.h"
#include "load/files.h"
#include "report/report_row.h"
#include "report/result.h"
#include "report/sheets.h"
#include "trace/names.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NO_FIELD = -1, MOST_EXACT_DIGITS = 15 };

/* What a column of the sheet shows of its field. */
enum showing { AS_IS, AS_TEXT, AS_TAIL, RANK, TASK_NAME, FUNCTION_NAME_OF_KEY, SLOT_NAME };

struct sheet_column {
    size_t field;
    enum showing showing;
};

struct copier {
    struct book *book;
    const struct trace *trace, *own; /* the run or job, and the rank whose file this is */
    uint32_t rank;
    const struct file_format *format;
    const char **headers;
    struct sheet_column *columns;
    const int8_t *field_columns;
    size_t named_fields;
    int seq_field;
    bool has_tail, has_joins;
    struct task_texts texts;
    char *text;
};

static const struct {
    const char *id, *name;
    enum showing showing;
} named_ids[] = {
    {"taskId", "task", TASK_NAME},
    {"producerTaskId", "producer", TASK_NAME},
    {"consumerTaskId", "consumer", TASK_NAME},
    {"rootIndex", "function", FUNCTION_NAME_OF_KEY},
    {"funcKey", "function", FUNCTION_NAME_OF_KEY},
    {"producerFuncKey", "producerFunction", FUNCTION_NAME_OF_KEY},
    {"consumerFuncKey", "consumerFunction", FUNCTION_NAME_OF_KEY},
    {"slotIdx", "tensor", SLOT_NAME},
};

static void add_verdict(struct book *book, const depv_result *result)
{
    const char **headers = NULL;
    arrput(headers, "key");
    arrput(headers, "value");
    begin_table(book, "verdict", headers);
    const char *const rows[][2] = {
        {"run", result->run}, {"verdict", depv_verdict_name(result->verdict)}, {"summary", result->summary}};
    for (size_t i = 0; i < COUNT_OF(rows) + arrlenu(result->outcome.notes); i++) {
        begin_row(book);
        add_text_cell(book, i < COUNT_OF(rows) ? rows[i][0] : "note");
        add_text_cell(book, i < COUNT_OF(rows) ? rows[i][1] : result->outcome.notes[i - COUNT_OF(rows)]);
    }
}

static void add_report_cell(struct book *book, struct report_cell cell)
{
    if (cell.text)
        add_text_cell(book, cell.text);
    else
        add_number_cell(book, (double)cell.number);
}

static void add_findings(struct book *book, depv_result *result)
{
    const char **headers = NULL;
    for (size_t column = 0; column < dv_report_file.column_count; column++)
        if (column != REPORT_RUN)
            arrput(headers, dv_report_file.columns[column]);
    arrput(headers, "firstTask");
    arrput(headers, "secondTask");
    begin_table(book, "findings", headers);
    for (size_t i = 0; i < depv_result_count(result); i++) {
        const depv_finding *finding = describe_finding(&result->describer, &result->outcome, i);
        struct report_row row = report_row_of(finding, "");
        begin_row(book);
        for (size_t column = 0; column < dv_report_file.column_count; column++)
            if (column != REPORT_RUN)
                add_report_cell(book, row.cells[column]);
        add_text_cell(book, finding->first.name);
        add_text_cell(book, finding->second.name);
        report_progress("findings", i, depv_result_count(result));
    }
}

/* Addresses, hashes and names, however much they may look like numbers. */
static bool holds_text(const char *column)
{
    static const char *const words[] = {"base",  "end",    "wsBegin", "wsEnd",  "address", "stream",
                                        "label", "object", "job",     "module", "why"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcmp(column, words[i]))
            return true;
    return strcasestr(column, "hash") || strcasestr(column, "name");
}

/* A row names its task's batch only by seqNo, which a relaunched kernel uses again. */
static bool is_worth_a_column(const struct copier *copier, enum showing showing)
{
    bool names_tasks = copier->seq_field != NO_FIELD && copier->trace->launch_count <= 1;
    if (showing == TASK_NAME)
        return names_tasks && copier->format != &dv_op_file;
    if (showing == FUNCTION_NAME_OF_KEY)
        return copier->format != &dv_function_file && copier->format != &dv_static_file &&
               !(names_tasks && copier->format == &dv_edge_file);
    return true;
}

static void add_column(struct copier *copier, const char *header, size_t field, enum showing showing)
{
    arrput(copier->headers, header);
    arrput(copier->columns, ((struct sheet_column){field, showing}));
}

static void add_known_column(struct copier *copier, const char *column, size_t field)
{
    add_column(copier, column, field, holds_text(column) ? AS_TEXT : AS_IS);
    for (size_t i = 0; i < COUNT_OF(named_ids); i++)
        if (!strcmp(column, named_ids[i].id) && is_worth_a_column(copier, named_ids[i].showing))
            add_column(copier, named_ids[i].name, field, named_ids[i].showing);
}

static const char *column_name(const struct copier *copier, size_t field)
{
    return copier->field_columns[field] >= 0 ? copier->format->columns[copier->field_columns[field]] : "";
}

static bool is_in_tail(const struct copier *copier, size_t field)
{
    return copier->has_tail &&
           (field >= copier->named_fields || copier->field_columns[field] == (int)copier->format->column_count - 1);
}

static void take_header(char **names, const int8_t *columns, void *context)
{
    enum { LONGEST_HEADER = 255 };
    struct copier *copier = context;
    copier->field_columns = columns;
    copier->named_fields = arrlenu(names);
    if (copier->trace->job)
        add_column(copier, copier->format == &dv_job_file ? "fileOfRank" : "rank", 0, RANK);
    for (size_t field = 0; field < copier->named_fields; field++)
        if (!strcmp(column_name(copier, field), "seqNo"))
            copier->seq_field = (int)field;
    for (size_t field = 0; field < copier->named_fields; field++)
        if (!*column_name(copier, field))
            add_column(copier, mem_printf("%.*s", LONGEST_HEADER, names[field]), field, AS_IS);
        else if (!is_in_tail(copier, field))
            add_known_column(copier, column_name(copier, field), field);
    if (copier->has_tail)
        add_column(copier, copier->format->columns[copier->format->column_count - 1], 0, AS_TAIL);
    const char *name = copier->format->name;
    begin_table(copier->book, mem_printf("%.*s", (int)strcspn(name, "."), name), copier->headers);
}

static bool read_integer(const char *text, int64_t *number)
{
    static const struct column any = {COLUMN_INTEGER, .min = -INT64_MAX, .max = INT64_MAX};
    struct csv_value value = {0};
    bool is_integer = *text && convert_field(&any, text, strlen(text), &value) == FIELD_OK;
    *number = value.number;
    return is_integer;
}

/* A number only if a spreadsheet keeps all its digits. */
static void add_plain_cell(struct book *book, const char *text)
{
    const char *digits = text + (*text == '-');
    size_t whole = strspn(digits, "0123456789");
    char *end = NULL;
    bool may_be_number = whole > 0 && whole <= MOST_EXACT_DIGITS && (whole == 1 || *digits != '0') &&
                         !digits[strspn(digits, "0123456789.e+-")];
    double number = may_be_number ? strtod(text, &end) : 0;
    if (may_be_number && !*end && __builtin_isfinite(number))
        add_number_cell(book, number);
    else
        add_text_cell(book, text);
}

static const char *field_of(const struct csv_row *row, size_t field)
{
    return field < row->field_count ? row->fields[field] : "";
}

static const char *task_name(struct copier *copier, const struct csv_row *row, int64_t task)
{
    int64_t seq;
    if (!read_integer(field_of(row, (size_t)copier->seq_field), &seq) || task < 0)
        return "";
    uint32_t batch = find_batch(copier->trace, copier->rank, 0, (uint32_t)seq);
    return batch == NO_BATCH ? "" : describe_task(&copier->texts, copier->trace, batch, task, NULL).name;
}

static const char *name_of_id(struct copier *copier, const struct csv_row *row, struct sheet_column column)
{
    int64_t id;
    if (!read_integer(field_of(row, column.field), &id))
        return "";
    const char *name = column.showing == TASK_NAME   ? task_name(copier, row, id)
                       : column.showing == SLOT_NAME ? slot_name(copier->own, (int32_t)id)
                                                     : function_name(copier->own, (int32_t)id);
    return name ? name : "";
}

static const char *tail_as_list(struct copier *copier, const struct csv_row *row)
{
    text_reset(&copier->text);
    text_add(&copier->text, "[");
    for (size_t field = 0; field < row->field_count; field++)
        if (*row->fields[field] && is_in_tail(copier, field))
            text_printf(&copier->text, "%s%s", arrlenu(copier->text) > 1 ? ";" : "", row->fields[field]);
    text_add(&copier->text, "]");
    return copier->text;
}

static bool names_join(const struct copier *copier, const struct csv_row *row)
{
    for (size_t field = 0; copier->format == &dv_edge_file && field < copier->named_fields; field++)
        if ((copier->field_columns[field] == EDGE_FROM_TASK || copier->field_columns[field] == EDGE_TO_TASK) &&
            *field_of(row, field) == '-')
            return true;
    return false;
}

static void take_row(struct csv_row *row)
{
    struct copier *copier = row->context;
    if (names_join(copier, row)) {
        copier->has_joins = true;
        return;
    }
    begin_row(copier->book);
    FOR_EACH (column, copier->columns)
        if (column->showing == AS_IS)
            add_plain_cell(copier->book, field_of(row, column->field));
        else if (column->showing == RANK)
            add_number_cell(copier->book, copier->rank);
        else
            add_text_cell(copier->book, column->showing == AS_TEXT   ? field_of(row, column->field)
                                        : column->showing == AS_TAIL ? tail_as_list(copier, row)
                                                                     : name_of_id(copier, row, *column));
    for (size_t field = copier->named_fields; !copier->has_tail && field < row->field_count; field++)
        add_plain_cell(copier->book, row->fields[field]);
}

/* `to` is NO_TASK for the row that says that some are left out. */
static void add_edge_row(struct copier *copier, size_t batch, const char *kind, int64_t from, int64_t to)
{
    const struct trace *trace = copier->trace;
    int64_t numbers[] = {[EDGE_SLOT] = NO_SLOT,
                         [EDGE_FROM_KEY] = task_function_key(trace, batch, from),
                         [EDGE_FROM_FUNC] = (int64_t)task_func_idx(trace, from),
                         [EDGE_FROM_OP] = (int64_t)task_op_idx(trace, from),
                         [EDGE_FROM_TASK] = from,
                         [EDGE_TO_KEY] = task_function_key(trace, batch, to),
                         [EDGE_TO_FUNC] = (int64_t)task_func_idx(trace, to),
                         [EDGE_TO_OP] = (int64_t)task_op_idx(trace, to),
                         [EDGE_TO_TASK] = to,
                         [EDGE_SEQ] = trace->batches[batch].seq};
    char **fields = NEW_ZEROED(char *, copier->named_fields);
    for (size_t field = 0; field < copier->named_fields; field++) {
        int8_t column = copier->field_columns[field];
        text_add(&fields[field], column == EDGE_KIND ? kind : "");
        if (column > EDGE_KIND && (to != NO_TASK || column < EDGE_TO_KEY || column > EDGE_TO_TASK))
            text_printf(&fields[field], "%" PRId64, numbers[column]);
    }
    take_row(&(struct csv_row){.fields = fields, .field_count = copier->named_fields, .context = copier});
    for (size_t field = 0; field < copier->named_fields; field++)
        arrfree(fields[field]);
    mem_free(fields);
}

/* In place of the rows that name a join point, rows from task to task that give the same order. */
static void add_edges_through_joins(struct copier *copier)
{
    const struct trace *trace = copier->trace;
    struct paths paths = {0};
    for (size_t batch = copier->own->first_batch;
         batch < arrlenu(trace->batches) && rank_trace(trace, batch) == copier->own; batch++) {
        paths_place(&paths, trace, batch);
        paths_link(&paths);
        for (uint32_t node = paths.first_task; node < paths.graph.node_count; node++) {
            int64_t from = graph_task(&paths.graph, node);
            FOR_EACH (hop, neighbours_of(&paths, node, AFTER, most_neighbours_in_walk(&paths, node)))
                if (hop->passes_join)
                    add_edge_row(copier, batch, trace->edge_kinds[hop->kind], from,
                                 graph_task(&paths.graph, hop->node));
            if (paths.is_cut)
                add_edge_row(copier, batch, "and perhaps more: see depverify explain", from, NO_TASK);
        }
    }
    graph_release(&paths.graph);
}

static void add_file_of_rank(struct copier copier)
{
    struct csv_outcome outcome = csv_read(&(struct csv_job){trace_path(copier.own, copier.format), copier.format, NULL,
                                                            TORN_LAST_LINES, take_row, &copier, .skips_bad_rows = true,
                                                            .take_header = take_header, .has_tail = copier.has_tail});
    if (copier.has_joins)
        add_edges_through_joins(&copier);
    if (outcome.problem && copier.headers) {
        begin_row(copier.book);
        add_text_cell(copier.book, mem_printf("left out, as it is not CSV: %s", outcome.problem));
    }
}

/* A job's ranks follow each other in one table. */
static void add_file(struct book *book, const struct trace *trace, const struct file_format *format)
{
    for (uint32_t rank = 0; rank < (trace->job ? arrlenu(trace->ranks) : 1); rank++) {
        const struct trace *own = trace->job ? trace->ranks[rank] : trace;
        if (own)
            add_file_of_rank((struct copier){book, trace, own, rank, format, .seq_field = NO_FIELD,
                                             .has_tail = format == &dv_topo_file || format == &dv_static_file});
    }
}

static void fill_workbook(struct book *book, void *context)
{
    depv_result *result = context;
    add_findings(book, result);
    add_verdict(book, result);
    add_file(book, result->outcome.trace, &dv_topo_file);
    for (const struct trace_file *file = dv_trace_files; file->format; file++)
        add_file(book, result->outcome.trace, file->format);
}

void write_workbook(struct output *output, void *result)
{
    write_book(output, fill_workbook, result);
}
