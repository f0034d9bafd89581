/* A runtime's own tables. */
#include "format/op_format.h"
#include "record/writer.h"

#include <limits.h>
#include <utlist.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* The caller's description of a table need not outlive the call, so the writer works from a copy. */
struct table {
    struct file_format format;
    struct table *next;
    const char *columns[]; /* then their text, and the name */
};

static struct table *tables;

static bool is_safe_file_name(const char *name)
{
    size_t length = strspn(name, LETTERS "0123456789_-.");
    return !name[length] && length > strlen(".csv") && length <= NAME_MAX && strchr(LETTERS, name[0]) &&
           strcmp(name + length - strlen(".csv"), ".csv") == 0;
}

static bool is_valid_table(const depv_table *table)
{
    if (!table || !table->file_name || !table->columns || !table->column_count)
        return false;
    for (size_t i = 0; i < table->column_count; i++)
        if (!table->columns[i])
            return false;
    return true;
}

static struct table *copy_table(const depv_table *given)
{
    size_t size = sizeof(struct table) + strlen(given->file_name) + 1;
    for (size_t i = 0; i < given->column_count; i++)
        size += sizeof(char *) + strlen(given->columns[i]) + 1;
    struct table *table = malloc(size);
    if (!table)
        return NULL;
    char *text = (char *)(table->columns + given->column_count);
    for (size_t i = 0; i < given->column_count; i++) {
        table->columns[i] = text;
        text = stpcpy(text, given->columns[i]) + 1;
    }
    stpcpy(text, given->file_name);
    table->format = (struct file_format){text, table->columns, given->column_count};
    return table;
}

static bool has_columns_of(const struct file_format *format, const depv_table *given)
{
    if (format->column_count != given->column_count)
        return false;
    for (size_t i = 0; i < given->column_count; i++)
        if (strcmp(format->columns[i], given->columns[i]) != 0)
            return false;
    return true;
}

static struct loss find_format(const depv_table *given, const struct file_format **format)
{
    struct table *table = tables;
    while (table && strcmp(table->format.name, given->file_name) != 0)
        table = table->next;
    const struct trace_file *known = table ? NULL : dv_trace_file_named(given->file_name);
    if (known) {
        *format = known->format;
        bool is_allowed = known->writer == WRITTEN_BY_OPERATORS && has_columns_of(known->format, given);
        return (struct loss){is_allowed ? 0 : EINVAL, .cause = "the file name is one of the trace's own"};
    }
    if (table && !has_columns_of(&table->format, given))
        return (struct loss){EINVAL, .cause = "an earlier row gave this file other columns"};
    if (!table && !is_safe_file_name(given->file_name))
        return (struct loss){EINVAL, .cause = "the file name is not a plain one that ends in .csv"};
    if (!table) {
        table = copy_table(given);
        if (!table)
            return (struct loss){ENOMEM};
        LL_PREPEND(tables, table);
    }
    *format = &table->format;
    return (struct loss){0};
}

static void add_field(struct row *row, const depv_field *field, bool is_alone)
{
    switch (field->kind) {
    case DEPV_FIELD_EMPTY:
        /* Without quotes, a row of one empty field would be an empty line. */
        (is_alone ? dv_row_text : dv_row_word)(row, "");
        return;
    case DEPV_FIELD_TEXT:
        dv_row_text(row, field->text);
        return;
    case DEPV_FIELD_INT:
        dv_row_int(row, field->int_value);
        return;
    case DEPV_FIELD_UINT:
        dv_row_uint(row, field->uint_value);
        return;
    case DEPV_FIELD_HEX:
        dv_row_hex(row, field->uint_value);
        return;
    case DEPV_FIELD_REAL:
        dv_row_real(row, field->real_value);
        return;
    case DEPV_FIELD_LIST:
        if (!field->list && field->list_length)
            break;
        dv_row_int_list(row, field->list, field->list_length);
        return;
    }
    row->error = EINVAL;
}

void depv_record_row(const depv_table *table, const depv_field *fields)
{
    if (!ACCEPT(UNLESS(is_valid_table(table) && fields, "the table, its name, a column or the fields are NULL")))
        return;
    struct row row;
    dv_row_begin(&row, NULL);
    for (size_t i = 0; i < table->column_count; i++)
        add_field(&row, &fields[i], table->column_count == 1);

    struct run *run = dv_lock_for(&row);
    if (!run)
        return;
    struct loss loss = row.error == EINVAL ? (struct loss){EINVAL, .cause = "a field has no valid kind, or a NULL list"}
                                           : find_format(table, &row.file);
    if (loss.error) {
        loss.what = __func__;
        dv_run_drop(run, 1, loss);
        dv_row_free(&row);
    } else {
        dv_append(run, &row);
    }
    dv_unlock();
}

void depv_write_operator_row_(size_t table, struct row *row)
{
    row->file = dv_op_files[table];
    dv_write(row);
}
