#include "trace/csv_rows.h"

#include "trace/csv_field.h"

enum { FIRST_FIELD_BYTES = 4096, MAX_TORN_LINES = 16 };

void add_csv_problem(struct csv_problem *problem, struct csv_problem later)
{
    if (!problem->message)
        *problem = later;
    else if (problem->excused_by != TORN_NOTHING)
        problem->excused_by = later.excused_by == TORN_NOTHING ? TORN_NOTHING : TORN_LAST_LINES;
}

static void blame(struct csv_rows *rows, int column, enum torn_policy excused_by, const char *cause)
{
    if (rows->row_is_bad)
        return;
    const struct csv_job *job = rows->job;
    const char *name = column >= 0 ? job->format->columns[column] : mem_printf("%zu", GREATER(rows->field, 1));
    rows->row_is_bad = true;
    rows->row_problem.message = mem_printf("%s:%u: column %s: %s", job->path, rows->row.line, name, cause);
    rows->row_problem.excused_by = excused_by;
}

void csv_reject(struct csv_row *row, int column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *cause = mem_vprintf(format, arguments);
    va_end(arguments);
    blame((struct csv_rows *)row, column, TORN_LAST_LINES, cause);
}

static int column_of(const struct csv_rows *rows, size_t field)
{
    return field < rows->field_count ? rows->field_columns[field] : rows->header->beyond;
}

static void blame_field(struct csv_rows *rows, int column, enum field_fault fault, const char *text, size_t length)
{
    if (column == rows->header->beyond && rows->header->tail_is_hemmed_in && fault == FIELD_MALFORMED) {
        (void)arrpop(rows->values[column].items);
        rows->tail_has_note = true;
        return;
    }
    /* Files that were joined end to end have their header more than once. */
    if (!rows->row_is_bad && rows->row.given == UINT64_C(1) << column)
        rows->row_repeats_header = strcasecmp(text, rows->job->format->columns[column]) == 0;
    if (!rows->row_is_bad)
        blame(rows, column, fault == FIELD_UNCLOSED ? TORN_LAST_ROW : TORN_LAST_LINES,
              explain_field_fault(fault, &rows->job->columns[column], text, length));
}

static uint32_t count_filled_lines(const char *text, size_t length, unsigned char line_break, uint32_t *breaks)
{
    uint32_t filled = 0;
    for (const char *end = text + length, *found; (found = memchr(text, line_break, (size_t)(end - text)));) {
        filled += found > text;
        ++*breaks;
        text = found + 1;
    }
    return filled;
}

static void take_field(void *text, size_t length, void *context)
{
    struct csv_rows *rows = context;
    int column = column_of(rows, rows->field++);
    if (length == 0)
        return;
    rows->row_has_text = true;
    if (rows->quoted)
        count_filled_lines(text, length, rows->header->line_break, &rows->line);
    /* A row that was cut short has nothing after the cut. */
    if (rows->row_is_bad)
        rows->row_problem.excused_by = TORN_LAST_LINES;

    if (column >= 0) {
        rows->row.given |= UINT64_C(1) << column;
        enum field_fault fault = convert_field(&rows->job->columns[column], text, length, &rows->values[column]);
        if (fault != FIELD_OK)
            blame_field(rows, column, fault, text, length);
    } else if (column == FIELD_EXTRA) {
        blame(rows, column, TORN_LAST_LINES, "the header has no name for this field; is a quote missing before it?");
    }
}

static void blame_missing_field(struct csv_rows *rows, uint64_t missing)
{
    size_t field = 0;
    while (rows->field_columns[field] < 0 || !(missing >> rows->field_columns[field] & 1))
        field++;
    bool has_later_field = false;
    for (size_t later = field; later < rows->field_count; later++)
        has_later_field |= rows->field_columns[later] >= 0 && csv_given(&rows->row, rows->field_columns[later]);
    blame(rows, rows->field_columns[field], has_later_field ? TORN_LAST_LINES : TORN_LAST_ROW,
          field < rows->field ? "the field is empty" : "the row ends before this column");
}

static void hand_over_row(struct csv_rows *rows)
{
    const struct csv_header *header = rows->header;
    uint64_t missing = header->required & ~rows->optional & ~rows->row.given;
    if (missing)
        blame_missing_field(rows, missing);
    if (header->tail_is_hemmed_in && !rows->tail_has_note &&
        arrlenu(rows->values[header->beyond].items) > (rows->field >= rows->field_count))
        blame(rows, header->beyond, TORN_NOTHING,
              "its values cannot be told from those of the column added after it; move that column to the left");
    if (rows->row_is_bad)
        return;
    for (uint64_t empty = rows->optional & ~rows->row.given; empty; empty &= empty - 1) {
        int column = __builtin_ctzll(empty);
        rows->values[column].number = rows->job->columns[column].fallback;
        arrclear(rows->values[column].items);
        if (rows->job->columns[column].type == COLUMN_TEXT)
            text_reset(&rows->values[column].text);
    }
    if (rows->problem.message)
        rows->problem.excused_by = TORN_NOTHING;
    rows->job->take_row(&rows->row);
    rows->good_rows += !rows->row_is_bad;
}

static void end_row(int terminator, void *context)
{
    struct csv_rows *rows = context;
    if (rows->row_has_text && !rows->row_repeats_header && !is_fatal(rows->problem, rows->job)) {
        hand_over_row(rows);
        rows->unterminated = terminator < 0;
        if (rows->row_is_bad)
            add_csv_problem(&rows->problem, rows->row_problem);
    }
    if (rows->header->beyond >= 0)
        arrclear(rows->values[rows->header->beyond].items);
    rows->line += terminator == rows->header->line_break;
    rows->row.line = rows->line;
    rows->row.given = rows->field = 0;
    rows->row_has_text = rows->row_repeats_header = rows->tail_has_note = false;
    rows->row_is_bad = is_fatal(rows->problem, rows->job);
}

static void restart_parser(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    start_csv_parser(&rows->parser, CSV_STRICT | CSV_STRICT_FINI, rows->header->separator);
}

/* A quote that has swallowed more than a torn row could hold is no torn row. */
static void blame_quote(struct csv_rows *rows, const char *cause)
{
    uint32_t swallowed = count_filled_lines((const char *)rows->parser.entry_buf, rows->parser.entry_pos,
                                            rows->header->line_break, &rows->line);
    rows->row_has_text = true;
    rows->row_repeats_header = false;
    blame(rows, column_of(rows, rows->field++), TORN_LAST_LINES, cause);
    if (swallowed > MAX_TORN_LINES)
        rows->row_problem.excused_by = TORN_NOTHING;
    end_row(rows->header->line_break, rows);
    restart_parser(rows);
}

void csv_rows_feed(struct csv_rows *rows, const char *bytes, size_t size, bool quoted)
{
    rows->quoted = quoted;
    for (const char *end = bytes + size; bytes < end && !is_fatal(rows->problem, rows->job);) {
        /* libcsv grows a field by a fixed step, which would make a long one quadratic. */
        csv_set_blk_size(&rows->parser, GREATER(csv_get_buffer_size(&rows->parser), FIRST_FIELD_BYTES));
        bytes += csv_parse(&rows->parser, bytes, (size_t)(end - bytes), take_field, end_row, rows);
        if (bytes < end) {
            blame_quote(rows, "a stray quote; a field with a quote in it must be quoted, with that quote doubled");
            const char *line_end = memchr(bytes, rows->header->line_break, (size_t)(end - bytes));
            bytes = line_end ? line_end + 1 : end;
        } else if (rows->parser.entry_pos > MAX_FIELD_BYTES) {
            blame(rows, column_of(rows, rows->field++), TORN_NOTHING,
                  mem_printf("the field is past the limit of %zu MiB", MAX_FIELD_BYTES >> 20));
            add_csv_problem(&rows->problem, (struct csv_problem){rows->row_problem.message, TORN_NOTHING});
        }
    }
}

void csv_rows_finish(struct csv_rows *rows)
{
    if (!is_fatal(rows->problem, rows->job) && csv_fini(&rows->parser, take_field, end_row, rows) != 0)
        blame_quote(rows, "a quote is opened and never closed");
}

void csv_rows_init(struct csv_rows *rows, const struct csv_job *job, const struct csv_header *header)
{
    *rows = (struct csv_rows){
        .row = {.values = rows->values, .context = job->context, .part = mem_zeroed(1, job->part_size)},
        .job = job,
        .header = header,
        .field_columns = header->field_columns,
        .field_count = arrlenu(header->field_columns),
    };
    for (size_t i = 0; i < job->format->column_count; i++)
        if (job->columns[i].optional || job->columns[i].may_be_empty)
            rows->optional |= UINT64_C(1) << i;
    restart_parser(rows);
}

void csv_rows_begin(struct csv_rows *rows, uint32_t line)
{
    rows->row.line = rows->line = line;
    rows->problem = (struct csv_problem){0};
    rows->good_rows = 0;
    rows->unterminated = rows->row_is_bad = false;
}

void csv_rows_free(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        arrfree(rows->values[i].items);
        arrfree(rows->values[i].text);
    }
}
