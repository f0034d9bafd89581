/* An input is the files and options of a check. Each starts with a form feed and a letter that says which it is. */
#include "csv/csv_reader.h"
#include "format/op_format.h"
#include "format/report_format.h"
#include "report/safe_text.h"
#include "support/support.h"

#include <depverify/check.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ATOMIC = 'X', PARALLEL_BATCHES = 'Y', MAX_VALUES = 4 };

static const struct file_format overview_file = {OVERVIEW_FILE};
/* From A on. The report's place holds the suppressions. */
static const struct file_format *const files[] = {
    &dv_info_file,   &dv_cell_file,      &dv_memory_file,   &dv_edge_file,     &dv_slot_file,
    &dv_grid_file,   &dv_shape_file,     &dv_instance_file, &dv_function_file, &dv_launch_file,
    &dv_label_file,  &dv_range_file,     &dv_op_file,       &dv_tensor_file,   &dv_topo_file,
    &dv_static_file, &dv_workspace_file, &overview_file,    &dv_report_file};

struct values {
    char *list[MAX_VALUES + 1];
    size_t count;
};

static const char *path_of(const struct file_format *file)
{
    return text("%s/%s%s", scratch_root(), file == &dv_topo_file ? "" : DUMP_FOLDER "/", file->name);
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

static void read_as_it_stands(void *file)
{
    const struct file_format *format = file;
    bool has_tail = format == &dv_topo_file || format == &dv_static_file;
    csv_read(&(struct csv_job){path_of(format), format, NULL, TORN_LAST_LINES, take_raw_row, .skips_bad_rows = true,
                               .take_header = take_raw_header, .has_tail = has_tail});
}

/* As the workbook does. The file may be refused. */
static void show(const struct file_format *format)
{
    struct scope *scope = scope_new();
    if (scope && format->column_count)
        scope_try(scope, read_as_it_stands, (void *)format);
    scope_free(scope);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mkdir(text("%s/" DUMP_FOLDER, scratch_root()), S_IRWXU);
    struct values atomic = {0}, lanes = {0};
    bool written[COUNT_OF(files)] = {0};
    for (size_t start = 1, end; start < size; start = end + 1) {
        for (end = start + 1; end < size && data[end] != '\f';)
            end++;
        const char *bytes = (const char *)data + start + 1;
        size_t file = (size_t)data[start] - 'A';
        if (data[start] == ATOMIC || data[start] == PARALLEL_BATCHES) {
            add_value(data[start] == ATOMIC ? &atomic : &lanes, bytes, end - start - 1);
        } else if (file < COUNT_OF(files)) {
            write_file(path_of(files[file]), bytes, end - start - 1);
            written[file] = true;
            show(files[file]);
        }
    }
    const char *suppress[] = {written[COUNT_OF(files) - 1] ? path_of(&dv_report_file) : NULL, NULL};
    check(&(depv_check_options){1, (const char *const *)atomic.list, (const char *const *)lanes.list, suppress});

    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (written[i])
            remove(path_of(files[i]));
    for (size_t i = 0; i < MAX_VALUES; i++) {
        free(atomic.list[i]);
        free(lanes.list[i]);
    }
    return 0;
}
