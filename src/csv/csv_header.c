#include "csv/csv_header.h"

#include <ctype.h>

/* Only until the header is settled. An added field has a name that the format lacks. */
enum { FIELD_UNNAMED = -3, FIELD_ADDED = -4 };

struct search {
    const struct csv_job *job;
    struct csv_header header; /* of the row being read */
    size_t filled_fields, numeric_fields;
    int repeated;
    bool row_ended;
    uint32_t filled_rows, data_line;
    uint64_t best_present; /* of the row most like a header */
    uint32_t best_line;
};

void start_csv_parser(struct csv_parser *parser, unsigned char options, unsigned char separator)
{
    csv_init(parser, options | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(parser, separator);
    csv_set_realloc_func(parser, mem_realloc);
    csv_set_free_func(parser, mem_free);
}

static bool starts_with(const char *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

size_t byte_order_mark_size(const char *bytes, size_t size)
{
    static const char mark[] = BYTE_ORDER_MARK;
    return starts_with(bytes, size, mark) ? strlen(mark) : 0;
}

void refuse_other_formats(const char *path, const char *bytes, size_t size)
{
    if (starts_with(bytes, size, "PK\3\4") || starts_with(bytes, size, "\xD0\xCF\x11\xE0"))
        fail("%s:1: this is a workbook, not CSV text; save it from the spreadsheet as \"CSV UTF-8\"", path);
    if (starts_with(bytes, size, "\xFF\xFE") || starts_with(bytes, size, "\xFE\xFF") ||
        (size >= 2 && !bytes[0] != !bytes[1]))
        fail("%s:1: the text is UTF-16; save it as \"CSV UTF-8\", or convert it with iconv -f UTF-16 -t UTF-8", path);
}

/* "Seq No" and "seq_no" both name seqNo. */
static bool names_column(const char *text, const char *column)
{
    for (; *text; text++)
        if (!strchr(" _-", *text) && (!*column || tolower((unsigned char)*text) != tolower((unsigned char)*column++)))
            return false;
    return !*column;
}

static void take_field(void *bytes, size_t length, void *context)
{
    struct search *search = context;
    const struct file_format *format = search->job->format;
    int8_t column = length ? FIELD_ADDED : FIELD_UNNAMED;
    for (size_t i = 0; length && i < format->column_count; i++) {
        if (strcasecmp(bytes, format->columns[i]) != 0 && !names_column(bytes, format->columns[i]))
            continue;
        column = FIELD_IGNORED;
        if (search->job->columns[i].type != COLUMN_UNUSED) {
            column = (int8_t)i;
            if (search->header.present >> i & 1)
                search->repeated = (int)i;
        }
        search->header.present |= UINT64_C(1) << i;
        if (search->job->columns[i].type != COLUMN_TAIL)
            search->header.whole_row_fields = arrlenu(search->header.field_columns) + 1;
    }
    arrput(search->header.field_columns, column);
    if (search->job->take_header)
        arrput(search->header.names, mem_printf("%s", length ? (char *)bytes : ""));
    search->filled_fields += length > 0;
    search->numeric_fields += length > 0 && strspn(bytes, "0123456789") == length;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct search *search = context;
    search->row_ended = true;
}

static bool is_header(const struct csv_header *header)
{
    return header->present && (header->present & header->required) == header->required;
}

static void pass_over_row(struct search *search)
{
    struct csv_header *header = &search->header;
    if (__builtin_popcountll(header->present) > __builtin_popcountll(search->best_present)) {
        search->best_present = header->present;
        search->best_line = header->line;
    }
    size_t fields_of_data = (size_t)GREATER(2, __builtin_popcountll(header->required));
    if (search->numeric_fields && search->filled_fields >= fields_of_data && !search->data_line)
        search->data_line = header->line;
    search->filled_rows += search->filled_fields > 0;
    search->filled_fields = search->numeric_fields = 0;
    search->repeated = FIELD_IGNORED;
    search->row_ended = false;
    header->present = header->whole_row_fields = 0;
    header->line = header->next_line;
    arrclear(header->field_columns);
    arrclear(header->names);
}

static bool search_with(struct search *search, unsigned char separator, const char *bytes, size_t start, size_t size)
{
    struct csv_header *header = &search->header;
    struct csv_parser parser;
    start_csv_parser(&parser, 0, separator);
    search->filled_rows = search->data_line = 0;
    header->line = header->next_line = 1;
    while (start < size && !header->found) {
        size_t end = start + 1;
        while (end < size && bytes[end - 1] != '\n' && bytes[end - 1] != '\r')
            end++;
        csv_parse(&parser, bytes + start, end - start, take_field, end_row, search);
        header->next_line += bytes[end - 1] == (char)header->line_break;
        if ((start = end) == size)
            csv_fini(&parser, take_field, end_row, search);
        header->found = search->row_ended && is_header(header);
        if (search->row_ended && !header->found)
            pass_over_row(search);
    }
    csv_free(&parser);
    header->separator = separator;
    header->size = start;
    return header->found;
}

static bool is_tail(const struct csv_job *job, int8_t column)
{
    return column >= 0 && job->columns[column].type == COLUMN_TAIL;
}

static bool columns_are_in_order(const struct csv_header *header)
{
    int8_t last = 0;
    FOR_EACH (column, header->field_columns) {
        if (*column >= 0 && *column < last)
            return false;
        last = GREATER(last, *column);
    }
    return true;
}

static size_t count_mingled_columns(const struct csv_header *header)
{
    size_t count = arrlenu(header->field_columns), end = header->tail_field + 1;
    while (end < count && header->field_columns[end] == FIELD_ADDED)
        end++;
    return end == count || header->field_columns[end] == FIELD_UNNAMED ? end - header->tail_field - 1 : 0;
}

/* In a file with a tail, unnamed fields belong to it, wherever a spreadsheet user has moved them. */
static void assign_unnamed_fields(const struct csv_job *job, struct csv_header *header)
{
    int8_t *columns = header->field_columns;
    size_t count = arrlenu(columns);
    header->beyond = FIELD_EXTRA;
    for (size_t i = 0; i < count; i++)
        if (is_tail(job, columns[i]))
            header->beyond = columns[header->tail_field = i];
    bool has_tail = header->beyond >= 0;
    if (has_tail)
        header->mingled_columns = count_mingled_columns(header);
    /* Data frames put their row numbers in front, and leave the other columns where they were. */
    if (columns[0] == FIELD_UNNAMED && columns_are_in_order(header))
        columns[0] = FIELD_IGNORED;
    for (size_t i = 0; i < count; i++) {
        bool is_mingled = i > header->tail_field && i <= header->tail_field + header->mingled_columns;
        if (columns[i] == FIELD_ADDED)
            columns[i] = FIELD_IGNORED;
        if (columns[i] != FIELD_UNNAMED && !is_mingled)
            continue;
        columns[i] = (int8_t)(has_tail ? header->beyond : FIELD_IGNORED);
        header->tail_is_shuffled |= i < header->tail_field;
    }
}

static _Noreturn void explain_absence(const struct search *search)
{
    const struct csv_job *job = search->job;
    uint64_t missing = search->header.required & ~search->best_present;
    if (search->best_present)
        fail("%s:%u: column %s: the header has no such column", job->path, search->best_line,
             job->format->columns[__builtin_ctzll(missing)]);
    fail("%s:1: column %s: no header with this column, separated by commas, semicolons or tabs, starts the file",
         job->path, job->format->columns[missing ? __builtin_ctzll(missing) : 0]);
}

/* Old Mac programs end lines with a bare carriage return. */
static unsigned char line_break_of(const char *bytes, size_t size)
{
    size_t i = 0;
    while (i < size && bytes[i] != '\r' && bytes[i] != '\n')
        i++;
    while (i < size && bytes[i] == '\r')
        i++;
    return i > 0 && bytes[i - 1] == '\r' && (i == size || bytes[i] != '\n') ? '\r' : '\n';
}

struct csv_header find_csv_header(const struct csv_job *job, const char *bytes, size_t size)
{
    refuse_other_formats(job->path, bytes, size);
    struct search search = {.job = job, .repeated = FIELD_IGNORED};
    struct csv_header *header = &search.header;
    header->line_break = line_break_of(bytes, size);
    for (size_t i = 0; i < job->format->column_count; i++)
        if (job->columns[i].type != COLUMN_UNUSED && !job->columns[i].optional && !job->columns[i].may_be_absent)
            header->required |= UINT64_C(1) << i;

    size_t start = byte_order_mark_size(bytes, size);
    for (const char *separator = ",;\t"; *separator; separator++)
        if (search_with(&search, (unsigned char)*separator, bytes, start, size))
            break;

    if (!header->found) {
        if (search.filled_rows > (job->may_be_torn != TORN_NOTHING))
            explain_absence(&search);
        return *header;
    }
    if (search.data_line)
        fail("%s:%u: a row of data stands above the header on line %u; move the header back to the top", job->path,
             search.data_line, header->line);
    if (search.repeated >= 0)
        fail("%s:%u: column %s: the header has it twice", job->path, header->line,
             job->format->columns[search.repeated]);
    assign_unnamed_fields(job, header);
    return *header;
}
