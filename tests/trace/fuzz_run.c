/* An input is the files and options of a check. Each starts with a form feed, and a line with the file's name or the
 * option's. Files after the line `rank` belong to a second run, which may be a rank of the same job. */
#include "csv/csv_reader.h"
#include "format/report_format.h"
#include "format/trace_files.h"
#include "report/safe_text.h"
#include "support/support.h"

#include <depverify/check.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_VALUES = 4, MAX_FILES = 2 * MAX_TRACE_FILES };

struct values {
    char *list[MAX_VALUES + 1];
    size_t count;
};

struct file {
    const struct file_format *format;
    bool is_of_second_run;
};

/* The report's name stands for the suppressions. */
static const struct file_format *format_named(const char *name)
{
    static const struct file_format overview = {OVERVIEW_FILE};
    static const struct file_format *const others[] = {&dv_topo_file, &dv_report_file, &overview};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (!strcmp(name, others[i]->name))
            return others[i];
    const struct trace_file *file = dv_trace_file_named(name);
    return file ? file->format : NULL;
}

static const char *path_of(struct file file)
{
    const char *folder = file.is_of_second_run ? "second/" : file.format == &dv_topo_file ? "" : DUMP_FOLDER "/";
    return text("%s/%s%s", scratch_root(), folder, file.format->name);
}

static void add_value(struct values *values, const char *bytes, size_t size)
{
    if (values->count < MAX_VALUES)
        values->list[values->count++] = strndup(bytes, size);
}

static void require_printable(const char *message)
{
    char *printable = NULL;
    text_add_printable(&printable, message);
    for (const char *at = printable; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F' || (at[0] == '\xC2' && (unsigned char)at[1] < 0xA0))
            abort();
    text_add_csv_field(&printable, message);
    arrfree(printable);
}

static void describe_all(void *result)
{
    require_printable(depv_result_summary(result));
    for (size_t i = 0; i < depv_result_count(result); i++)
        require_printable(depv_result_finding(result, i)->message);
    for (size_t i = 0; depv_result_note(result, i); i++)
        require_printable(depv_result_note(result, i));
}

static void check(const depv_check_options *options)
{
    depv_result *result = depv_check(scratch_root(), options);
    struct scope *scope = scope_new();
    /* So small an input has no right to run out of memory. */
    if (!scope || scope_try(scope, describe_all, result) || !strcmp(depv_result_summary(result), OUT_OF_MEMORY))
        abort();
    scope_free(scope);
    depv_result_free(result);
}

static void take_raw_row(struct csv_row *row)
{
    for (size_t i = 0; i < row->field_count; i++)
        require_printable(row->fields[i]);
}

static void take_raw_header(char **names, const int8_t *columns, void *context)
{
    (void)context;
    if (arrlenu(names) != arrlenu(columns))
        abort();
    FOR_EACH (name, names)
        require_printable(*name);
}

static void read_as_it_stands(void *context)
{
    const struct file *file = context;
    const struct file_format *format = file->format;
    bool has_tail = format == &dv_topo_file || format == &dv_static_file;
    csv_read(&(struct csv_job){path_of(*file), format, NULL, TORN_LAST_LINES, take_raw_row, .skips_bad_rows = true,
                               .take_header = take_raw_header, .has_tail = has_tail});
}

/* As the workbook does. The file may be refused. */
static void show(struct file file)
{
    struct scope *scope = scope_new();
    if (scope && file.format->column_count)
        scope_try(scope, read_as_it_stands, &file);
    scope_free(scope);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mkdir(text("%s/" DUMP_FOLDER, scratch_root()), S_IRWXU);
    mkdir(text("%s/second", scratch_root()), S_IRWXU);
    struct values atomic = {0}, lanes = {0};
    struct file written[MAX_FILES], file = {0}, suppressions = {0};
    size_t count = 0;
    for (const char *start = (const char *)data, *last = start + size, *end; start < last; start = end) {
        for (end = ++start; end < last && *end != '\f';)
            end++;
        const char *bytes = memchr(start, '\n', (size_t)(end - start));
        if (!bytes || bytes - start > NAME_MAX)
            continue;
        const char *name = text("%.*s", (int)(bytes - start), start);
        size_t length = (size_t)(end - ++bytes);
        file.is_of_second_run |= !strcmp(name, "rank");
        if (!strcmp(name, "atomic") || !strcmp(name, "parallel-batches")) {
            add_value(*name == 'a' ? &atomic : &lanes, bytes, length);
        } else if ((file.format = format_named(name)) && count < MAX_FILES) {
            write_file(path_of(written[count++] = file), bytes, length);
            show(file);
            suppressions = file.format == &dv_report_file ? file : suppressions;
        }
    }
    const char *suppress[] = {suppressions.format ? path_of(suppressions) : NULL, NULL};
    check(&(depv_check_options){1, (const char *const *)atomic.list, (const char *const *)lanes.list, suppress});

    while (count > 0)
        remove(path_of(written[--count]));
    for (size_t i = 0; i < MAX_VALUES; i++) {
        free(atomic.list[i]);
        free(lanes.list[i]);
    }
    return 0;
}
