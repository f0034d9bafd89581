#include "csv/csv_raw.h"

#include "csv/csv_field.h"

#include <errno.h>
#include <sys/stat.h>

enum { PIECE_BYTES = 256 << 10 };

struct raw_reading {
    const struct raw_job *job;
    FILE *file;
    struct csv_header header;
    char **fields;
    size_t field_count, last_row_count;
    bool row_has_text, is_past_header;
};

static void take_field(void *bytes, size_t length, void *context)
{
    struct raw_reading *reading = context;
    if (reading->field_count == arrlenu(reading->fields))
        arrput(reading->fields, NULL);
    struct csv_value value = {.text = reading->fields[reading->field_count]};
    convert_field(&(struct column){COLUMN_TEXT}, length ? bytes : "", length, &value);
    reading->fields[reading->field_count++] = value.text;
    reading->row_has_text |= length > 0;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct raw_reading *reading = context;
    if (reading->row_has_text)
        reading->last_row_count = reading->field_count;
    if (reading->row_has_text && reading->is_past_header)
        reading->job->take_row((struct raw_row){reading->fields, reading->field_count}, reading->job->context);
    reading->field_count = 0;
    reading->row_has_text = false;
}

static struct csv_header find_any_header(const struct raw_job *job, const char *bytes, size_t size)
{
    struct column columns[MAX_COLUMNS];
    for (size_t i = 0; i < job->format->column_count; i++)
        columns[i] = (struct column){COLUMN_TEXT, .optional = true};
    if (job->has_tail)
        columns[job->format->column_count - 1].type = COLUMN_TAIL;
    struct csv_job search = {
        .path = job->path, .format = job->format, .columns = columns, .may_be_torn = TORN_LAST_ROW};
    return find_csv_header(&search, bytes, size);
}

static size_t read_piece(const struct raw_reading *reading, char *piece)
{
    size_t size = fread(piece, 1, PIECE_BYTES, reading->file);
    struct stat status;
    if (ferror(reading->file) || fstat(fileno(reading->file), &status) != 0)
        fail("%s: %s", reading->job->path, strerror(errno));
    report_progress(reading->job->format->name, (size_t)ftello(reading->file), (size_t)status.st_size);
    return size;
}

static void parse(struct raw_reading *reading, struct csv_parser *parser, const char *bytes, size_t size)
{
    scale_csv_growth(parser, PIECE_BYTES);
    csv_parse(parser, bytes, size, take_field, end_row, reading);
}

static void read_open_file(void *context)
{
    struct raw_reading *reading = context;
    const struct raw_job *job = reading->job;
    char *piece = NEW_ARRAY(char, PIECE_BYTES);
    size_t size = read_piece(reading, piece);
    const struct csv_header *header = &reading->header;
    reading->header = find_any_header(job, piece, size);
    if (!header->found)
        return;

    struct csv_parser parser;
    start_csv_parser(&parser, 0, header->separator);
    parse(reading, &parser, piece, header->size);
    csv_fini(&parser, take_field, end_row, reading);
    job->take_header((struct raw_row){reading->fields, reading->last_row_count}, header, job->context);

    reading->is_past_header = true;
    parse(reading, &parser, piece + header->size, size - header->size);
    while ((size = read_piece(reading, piece)) > 0)
        parse(reading, &parser, piece, size);
    csv_fini(&parser, take_field, end_row, reading);
    csv_free(&parser);
    mem_free(piece);
}

void csv_read_raw(const struct raw_job *job)
{
    struct raw_reading reading = {.job = job, .file = fopen(job->path, "re")};
    if (!reading.file && errno == ENOENT)
        return;
    if (!reading.file)
        fail("%s: %s", job->path, strerror(errno));
    const char *failure = scope_try(current_scope(), read_open_file, &reading);
    fclose(reading.file);
    if (failure)
        fail("%s", failure);
}
