#include "csv/csv_rows.h"

#include "csv/csv_field.h"

enum { FIRST_FIELD_BYTES = 4096, MAX_TORN_LINES = 16 };

/* In `given`, above the bits of the columns. */
#define HAS_OTHER_TEXT (UINT64_C(1) << MAX_COLUMNS)

void add_csv_problem(struct csv_problem *problem, struct csv_problem later)
{
    if (!problem->message) {
        *problem = later;
    } else if (problem->excused_by != TORN_NOTHING) {
        problem->later_rows += 1 + later.later_rows;
        bool is_tear = later.excused_by != TORN_NOTHING && problem->later_rows < MAX_TORN_LINES;
        problem->excused_by = is_tear ? TORN_LAST_LINES : TORN_NOTHING;
    }
}

static void blame(struct csv_rows *rows, int column, enum torn_policy excused_by, const char *cause)
{
    if (rows->row_is_bad)
        return;
    const struct csv_job *job = rows->job;
    const char *name = column >= 0 ? job->format->columns[column]
                                   : mem_printf("%td", GREATER(rows->plan - rows->plans, 1) + (column == FIELD_EXTRA));
    rows->row_is_bad = true;
    rows->given_at_problem = rows->row.given;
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

static __attribute__((cold, noinline)) void blame_field(const char *text, size_t length, struct csv_rows *rows,
                                                        int column, enum field_fault fault)
{
    /* Files that were joined end to end have their header more than once. */
    if (!rows->row_is_bad && (rows->row.given & ~HAS_OTHER_TEXT) == UINT64_C(1) << column)
        rows->row_repeats_header = strcasecmp(text, rows->job->format->columns[column]) == 0;
    enum torn_policy excuse = fault == FIELD_UNCLOSED ? TORN_LAST_ROW : TORN_LAST_LINES;
    if (!rows->row_is_bad)
        blame(rows, column, is_scientific(text) ? TORN_NOTHING : excuse,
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

/* Each type of column gets a copy of this that is specialised for it, since it runs for every field of a trace. */
static inline __attribute__((always_inline)) void take_as(enum column_type type, const char *text, size_t length,
                                                          struct csv_rows *rows, const struct field_plan *plan)
{
    if ((type == COLUMN_TEXT || type == COLUMN_UNUSED) && rows->quoted)
        count_filled_lines(text, length, rows->header->line_break, &rows->line);
    enum field_fault fault = convert_as(type, &plan->spec, text, length, plan->value);
    if (fault != FIELD_OK)
        blame_field(text, length, rows, plan->column, fault);
}

#define DEFINE_TAKER(type)                                                                                         \
    static void take_##type(const char *text, size_t length, struct csv_rows *rows, const struct field_plan *plan) \
    {                                                                                                              \
        take_as(type, text, length, rows, plan);                                                                   \
    }
#define NAME_TAKER(type) [type] = take_##type,
#define COLUMN_TYPES(X) \
    X(COLUMN_UNUSED)    \
    X(COLUMN_INTEGER)   \
    X(COLUMN_UNSIGNED) X(COLUMN_FLAG) X(COLUMN_WORD) X(COLUMN_TEXT) X(COLUMN_LIST) X(COLUMN_RANGES) X(COLUMN_TAIL)
COLUMN_TYPES(DEFINE_TAKER)

static void take_extra(const char *text, size_t length, struct csv_rows *rows, const struct field_plan *plan)
{
    take_COLUMN_UNUSED(text, length, rows, plan);
    blame(rows, FIELD_EXTRA, TORN_LAST_LINES, "the header has no name for this field; is a quote missing before it?");
}

static char **add_empty_field(struct csv_row *row)
{
    if (row->field_count == arrlenu(row->fields))
        arrput(row->fields, NULL);
    text_reset(&row->fields[row->field_count]);
    return &row->fields[row->field_count++];
}

static void take_any_field(void *text, size_t length, void *context)
{
    struct csv_rows *rows = context;
    char **field = add_empty_field(&rows->row);
    if (length == 0)
        return;
    struct csv_value value = {.text = *field};
    take_COLUMN_TEXT(text, length, rows, &(struct field_plan){.value = &value});
    *field = value.text;
    rows->row.given = HAS_OTHER_TEXT;
}

/* For a tail whose fields are out of order, or mingle with those of other columns. */
static void take_loose_tail(const char *text, size_t length, struct csv_rows *rows, const struct field_plan *plan)
{
    enum field_fault fault = convert_field(&plan->spec, text, length, plan->value);
    if (fault == FIELD_MALFORMED && rows->tail.notes < rows->header->mingled_columns) {
        take_COLUMN_UNUSED(text, length, rows, plan);
        (void)arrpop(plan->value->items);
        rows->tail.notes++;
    } else if (fault != FIELD_OK) {
        blame_field(text, length, rows, plan->column, fault);
    } else {
        rows->tail.named_field_has_item |= plan == rows->plans + rows->header->tail_field;
    }
}

static bool has_loose_tail(const struct csv_header *header)
{
    return header->mingled_columns || header->tail_is_shuffled;
}

static void judge_loose_tail(struct csv_rows *rows)
{
    const struct csv_header *header = rows->header;
    size_t items = arrlenu(rows->values[header->beyond].items);
    bool fields_line_up = rows->plan == rows->plans + rows->field_count && rows->tail.named_field_has_item;
    if (rows->tail.notes < header->mingled_columns && items > fields_line_up)
        blame(rows, header->beyond, TORN_NOTHING,
              "its values cannot be told from those of the column added after it; move that column to the left");
    if (header->tail_is_shuffled && items > 0 && !rows->tail.named_field_has_item)
        blame(
            rows, header->beyond, TORN_NOTHING,
            "it is empty, but a column without a name has a number; name that column, or move it back after this one");
}

static void take_field(void *text, size_t length, void *context)
{
    struct csv_rows *rows = context;
    const struct field_plan *plan = rows->plan;
    rows->plan = plan->next;
    if (length == 0)
        return;
    rows->row.given |= plan->bit;
    plan->take(text, length, rows, plan);
}

static void blame_missing_field(struct csv_rows *rows, uint64_t missing)
{
    const struct field_plan *plan = rows->plans;
    while (!(plan->bit & missing))
        plan++;
    bool has_later_field = false;
    for (const struct field_plan *later = plan; later < rows->plans + rows->field_count; later++)
        has_later_field |= later->column >= 0 && rows->row.given & later->bit;
    blame(rows, plan->column, has_later_field ? TORN_LAST_LINES : TORN_LAST_ROW,
          plan < rows->plan ? "the field is empty" : "the row ends before this column");
}

/* The file ends within this row. What is wrong with its last field, or missing after it, may be the cut's doing. */
static __attribute__((cold, noinline)) void allow_for_cut(struct csv_rows *rows)
{
    if (rows->row_is_bad && rows->row.given == rows->given_at_problem && rows->row_problem.excused_by != TORN_NOTHING)
        rows->row_problem.excused_by = TORN_LAST_ROW;
    if ((rows->job->may_be_torn != TORN_NOTHING || rows->job->has_full_rows) &&
        rows->plan < rows->plans + rows->header->whole_row_fields && !(rows->needed & ~rows->row.given))
        blame(rows, FIELD_EXTRA, TORN_LAST_ROW, "the row ends before this column");
}

static void hand_over_row(struct csv_rows *rows)
{
    /* A row that was cut short has nothing after the cut. */
    if (rows->row_is_bad && rows->row.given != rows->given_at_problem && rows->row_problem.excused_by == TORN_LAST_ROW)
        rows->row_problem.excused_by = TORN_LAST_LINES;
    uint64_t missing = rows->needed & ~rows->row.given;
    if (missing)
        blame_missing_field(rows, missing);
    if (has_loose_tail(rows->header) && !rows->job->take_header)
        judge_loose_tail(rows);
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
    if (rows->row.given && !rows->row_repeats_header && !is_fatal(rows->problem, rows->job)) {
        if (terminator < 0 && !rows->job->take_header)
            allow_for_cut(rows);
        hand_over_row(rows);
        if (rows->row_is_bad)
            add_csv_problem(&rows->problem, rows->row_problem);
    }
    if (rows->header->beyond >= 0) {
        arrclear(rows->values[rows->header->beyond].items);
        rows->tail = (struct loose_tail){0};
    }
    rows->line += terminator == rows->header->line_break;
    rows->row.line = rows->line;
    rows->row.given = rows->row.field_count = 0;
    rows->plan = rows->plans;
    rows->row_repeats_header = false;
    rows->row_is_bad = is_fatal(rows->problem, rows->job);
}

static void restart_parser(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    start_csv_parser(&rows->parser, CSV_STRICT | CSV_STRICT_FINI, rows->header->separator);
}

static int column_in_progress(struct csv_rows *rows)
{
    int column = rows->plan->column;
    rows->plan = rows->plan->next;
    return column;
}

/* A quote that has swallowed more than a torn row could hold is no torn row. */
static void blame_quote(struct csv_rows *rows, enum torn_policy excused_by, const char *cause)
{
    uint32_t swallowed = count_filled_lines((const char *)rows->parser.entry_buf, rows->parser.entry_pos,
                                            rows->header->line_break, &rows->line);
    rows->row.given |= HAS_OTHER_TEXT;
    rows->row_repeats_header = false;
    blame(rows, column_in_progress(rows), swallowed ? TORN_LAST_LINES : excused_by, cause);
    if (swallowed > MAX_TORN_LINES)
        rows->row_problem.excused_by = TORN_NOTHING;
    end_row(rows->header->line_break, rows);
    restart_parser(rows);
}

static void parse_bytes(struct csv_rows *rows, const char *bytes, const char *end)
{
    while (bytes < end && !is_fatal(rows->problem, rows->job)) {
        scale_csv_growth(&rows->parser, FIRST_FIELD_BYTES);
        bytes += csv_parse(&rows->parser, bytes, (size_t)(end - bytes), rows->take_field, end_row, rows);
        if (bytes < end) {
            blame_quote(rows, TORN_LAST_LINES,
                        "a stray quote; a field with a quote in it must be quoted, with that quote doubled");
            const char *line_end = memchr(bytes, rows->header->line_break, (size_t)(end - bytes));
            bytes = line_end ? line_end + 1 : end;
        } else if (rows->parser.entry_pos > MAX_FIELD_BYTES) {
            rows->row_is_bad = false;
            blame(rows, column_in_progress(rows), TORN_NOTHING,
                  mem_printf("the field is past the limit of %zu MiB", MAX_FIELD_BYTES >> 20));
            fail("%s", rows->row_problem.message);
        }
    }
}

/* No text has a NUL, so one is damage wherever it stands: a failed write leaves whole stretches of them. */
void csv_rows_feed(struct csv_rows *rows, const char *bytes, size_t size, bool quoted)
{
    rows->quoted = quoted;
    const char *end = bytes + size;
    for (const char *nul; (nul = memchr(bytes, 0, (size_t)(end - bytes)));) {
        parse_bytes(rows, bytes, nul + 1);
        rows->row.given |= rows->plan->bit;
        rows->row_repeats_header = false;
        blame(rows, rows->plan->column >= 0 ? rows->plan->column : FIELD_EXTRA, TORN_LAST_LINES,
              "it holds a NUL byte, so the file is damaged; check the original");
        for (bytes = nul; bytes < end && !*bytes;)
            bytes++;
    }
    parse_bytes(rows, bytes, end);
}

void csv_rows_finish(struct csv_rows *rows)
{
    if (!is_fatal(rows->problem, rows->job) && csv_fini(&rows->parser, rows->take_field, end_row, rows) != 0)
        blame_quote(rows, TORN_LAST_ROW, "a quote is opened and never closed");
}

static void plan_fields(struct csv_rows *rows)
{
    static const __typeof__(rows->plan->take) takers[] = {COLUMN_TYPES(NAME_TAKER)};
    rows->plan = rows->plans = NEW_ZEROED(struct field_plan, rows->field_count + 1);
    for (size_t i = 0; i <= rows->field_count; i++) {
        struct field_plan *plan = &rows->plans[i];
        plan->next = i < rows->field_count ? plan + 1 : plan;
        plan->column = i < rows->field_count ? +rows->header->field_columns[i] : +rows->header->beyond;
        plan->bit = HAS_OTHER_TEXT;
        if (plan->column >= 0) {
            plan->spec = rows->job->columns[plan->column];
            plan->value = &rows->values[plan->column];
            plan->bit = UINT64_C(1) << plan->column;
        }
        plan->take = plan->column == FIELD_EXTRA ? take_extra : takers[plan->spec.type];
        if (plan->spec.type == COLUMN_TAIL && has_loose_tail(rows->header))
            plan->take = take_loose_tail;
    }
}

void csv_rows_init(struct csv_rows *rows, const struct csv_job *job, const struct csv_header *header)
{
    *rows = (struct csv_rows){
        .row = {.values = rows->values,
                .tail_is_shuffled = header->tail_is_shuffled,
                .context = job->context,
                .part = mem_zeroed(1, job->part_size)},
        .take_field = job->take_header ? take_any_field : take_field,
        .job = job,
        .header = header,
        .field_count = arrlenu(header->field_columns),
    };
    for (size_t i = 0; i < job->format->column_count; i++) {
        const struct column *column = &job->columns[i];
        bool may_lack_value = column->optional || column->may_be_empty || !(header->present >> i & 1);
        if (column->type != COLUMN_UNUSED)
            *(may_lack_value ? &rows->optional : &rows->needed) |= UINT64_C(1) << i;
    }
    plan_fields(rows);
    restart_parser(rows);
}

void csv_rows_begin(struct csv_rows *rows, uint32_t line)
{
    rows->row.line = rows->line = line;
    rows->problem = (struct csv_problem){0};
    rows->good_rows = 0;
    rows->row_is_bad = false;
}

void csv_rows_free(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    mem_free(rows->plans);
    if (rows->job && rows->job->release)
        rows->job->release(rows->row.part);
    mem_free(rows->row.part);
    FOR_EACH (field, rows->row.fields)
        arrfree(*field);
    arrfree(rows->row.fields);
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        arrfree(rows->values[i].items);
        arrfree(rows->values[i].text);
    }
}
