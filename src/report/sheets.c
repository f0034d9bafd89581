#include "report/sheets.h"

#include "format/format.h"
#include "report/markup.h"

#include <stdlib.h>
#include <xlsxwriter.h>

enum {
    MOST_COLUMNS = 1 << 14,
    MOST_CELL_BYTES = 32767,
    PIECE_BYTES = 16000, /* escapes can double it */
    WIDEST_COLUMN = 60,
    FILTER_BUTTON_WIDTH = 3,
    HEADER_COLOUR = 0xE8ECF1,
};

struct sheet {
    const char *table_name, *name;
    const char **headers;
    lxw_worksheet *worksheet;
    size_t number, row, column;
    size_t *widths;
};

struct book {
    const struct output *output;
    lxw_workbook *workbook;
    lxw_format *header_format, *text_format, *integer_format;
    struct sheet table, long_cells;
    char *utf8, *escaped;
    void (*fill)(struct book *book, void *context);
    void *context;
};

static bool lost_a_write;

/* libxlsxwriter builds each part of a workbook in a temporary file, and ignores a write that fails. It then rewinds the
 * file to read it, which erases the only sign. So this takes the place of the C library's rewind, and looks first. */
__attribute__((visibility("default"))) void rewind(FILE *stream)
{
    lost_a_write |= fseek(stream, 0, SEEK_SET) != 0 || ferror(stream);
    clearerr(stream);
}

static void require(const struct book *book, lxw_error error)
{
    if (lost_a_write || error == LXW_ERROR_CREATING_TMPFILE)
        fail("cannot write the temporary files for %s; set TMPDIR to a folder with more room", book->output->path);
    if (error != LXW_NO_ERROR)
        fail("cannot write %s: %s", book->output->path, lxw_strerror(error));
}

static bool looks_like_escape(const char *text)
{
    return text[0] == '_' && text[1] == 'x' && strspn(text + 2, "0123456789abcdefABCDEF") >= 4;
}

/* A spreadsheet reads _xHHHH_ as that character. libxlsxwriter writes controls so, and leaves the rest to us. */
static const char *escaped_for_cell(struct book *book, const char *text)
{
    text_reset(&book->utf8);
    text_add_utf8(&book->utf8, text);
    text_reset(&book->escaped);
    for (const char *at = book->utf8; *at;) {
        size_t plain = strcspn(at + 1, "_\xEF") + 1;
        if (leading_noncharacter(at)) {
            text_printf(&book->escaped, "_x%04X_", leading_noncharacter(at));
            at += 3;
            continue;
        }
        if (looks_like_escape(at))
            text_add(&book->escaped, "_x005F");
        text_add_bytes(&book->escaped, at, plain);
        at += plain;
    }
    return book->escaped;
}

static lxw_col_t take_column(struct sheet *sheet, size_t width)
{
    if (sheet->column == MOST_COLUMNS)
        fail("a row of %s has more than the %d columns of a sheet", sheet->table_name, MOST_COLUMNS);
    if (sheet->column == arrlenu(sheet->widths))
        arrput(sheet->widths, 0);
    sheet->widths[sheet->column] = GREATER(sheet->widths[sheet->column], width);
    return (lxw_col_t)sheet->column++;
}

static void put_text(struct book *book, struct sheet *sheet, const char *escaped)
{
    bool is_header = sheet->row == 0;
    lxw_col_t column = take_column(sheet, strlen(escaped) + (is_header ? FILTER_BUTTON_WIDTH : 0));
    if (*escaped)
        require(book, worksheet_write_string(sheet->worksheet, (lxw_row_t)sheet->row, column, escaped,
                                             is_header ? book->header_format : book->text_format));
}

/* Without a format of its own, an integer of twelve digits is shown as 1E+11. */
static void put_number(struct book *book, struct sheet *sheet, double number)
{
    enum { FRACTION_WIDTH = 12 };
    bool is_integer = number > -1e15 && number < 1e15 && number == (double)(int64_t)number;
    size_t width = is_integer ? 1 + (number < 0) : FRACTION_WIDTH;
    for (int64_t rest = is_integer ? (int64_t)number / 10 : 0; rest; rest /= 10)
        width++;
    require(book, worksheet_write_number(sheet->worksheet, (lxw_row_t)sheet->row, take_column(sheet, width), number,
                                         is_integer ? book->integer_format : NULL));
}

static void close_sheet(struct book *book, struct sheet *sheet)
{
    if (!sheet->worksheet)
        return;
    lxw_col_t count = (lxw_col_t)arrlenu(sheet->widths);
    for (lxw_col_t column = 0; column < count; column++)
        require(book, worksheet_set_column(sheet->worksheet, column, column,
                                           (double)LESSER(sheet->widths[column] + 2, WIDEST_COLUMN), NULL));
    require(book, worksheet_autofilter(sheet->worksheet, 0, 0, (lxw_row_t)sheet->row, count - 1));
    worksheet_freeze_panes(sheet->worksheet, 1, 0);
    sheet->worksheet = NULL;
}

static void open_sheet(struct book *book, struct sheet *sheet)
{
    sheet->name = ++sheet->number == 1 ? sheet->table_name : mem_printf("%s (%zu)", sheet->table_name, sheet->number);
    sheet->worksheet = workbook_add_worksheet(book->workbook, sheet->name);
    if (!sheet->worksheet)
        require(book, LXW_ERROR_CREATING_TMPFILE);
    sheet->row = sheet->column = 0;
    arrclear(sheet->widths);
    FOR_EACH (header, sheet->headers)
        put_text(book, sheet, escaped_for_cell(book, *header));
}

static void next_row(struct book *book, struct sheet *sheet)
{
    if (sheet->row + 1 == SPREADSHEET_ROWS)
        close_sheet(book, sheet);
    if (!sheet->worksheet)
        open_sheet(book, sheet);
    sheet->row++;
    sheet->column = 0;
}

static bool has_headers(const struct sheet *sheet, const char **headers)
{
    bool is_same = arrlenu(sheet->headers) == arrlenu(headers);
    for (size_t i = 0; is_same && i < arrlenu(headers); i++)
        is_same = !strcmp(sheet->headers[i], headers[i]);
    return is_same;
}

void begin_table(struct book *book, const char *name, const char **headers)
{
    bool goes_on = book->table.table_name && !strcmp(book->table.table_name, name);
    if (goes_on && has_headers(&book->table, headers))
        return;
    close_sheet(book, &book->table);
    book->table = (struct sheet){.table_name = name, .headers = headers, .number = goes_on ? book->table.number : 0};
    open_sheet(book, &book->table);
}

void begin_row(struct book *book)
{
    next_row(book, &book->table);
}

/* The whole text goes to a table of its own, piece by piece, and the cell keeps its start and says where to look. */
static void put_long_text(struct book *book, const char *text)
{
    enum { KEPT_BYTES = 200 };
    struct sheet *table = &book->table, *pieces = &book->long_cells;
    char *utf8 = NULL, *piece = NULL, *pointer = NULL;
    text_add_utf8(&utf8, text);
    for (const char *rest = utf8; *rest; rest += arrlenu(piece)) {
        next_row(book, pieces);
        if (rest == utf8)
            text_printf(&pointer, "(whole in sheet '%s', from row %zu) %.*s...", pieces->name, pieces->row + 1,
                        (int)whole_characters_within(utf8, KEPT_BYTES), utf8);
        put_text(book, pieces, table->name);
        put_number(book, pieces, (double)table->row + 1);
        put_number(book, pieces, (double)table->column + 1);
        text_reset(&piece);
        text_add_bytes(&piece, rest, whole_characters_within(rest, PIECE_BYTES));
        put_text(book, pieces, escaped_for_cell(book, piece));
    }
    put_text(book, table, escaped_for_cell(book, pointer));
    arrfree(utf8);
    arrfree(piece);
    arrfree(pointer);
}

void add_text_cell(struct book *book, const char *text)
{
    const char *escaped = escaped_for_cell(book, text);
    if (strlen(escaped) > MOST_CELL_BYTES)
        put_long_text(book, text);
    else
        put_text(book, &book->table, escaped);
}

void add_number_cell(struct book *book, double number)
{
    put_number(book, &book->table, number);
}

static lxw_format *new_format(struct book *book, const char *number_format)
{
    lxw_format *format = workbook_add_format(book->workbook);
    if (!format)
        fail(OUT_OF_MEMORY);
    format_set_num_format(format, number_format);
    return format;
}

static void fill_book(void *context)
{
    static const char *const long_headers[] = {"sheet", "row", "column", "piece"};
    struct book *book = context;
    /* In a cell of the format "@", a text stays one even when someone edits it. */
    book->header_format = new_format(book, "@");
    book->text_format = new_format(book, "@");
    book->integer_format = new_format(book, "0");
    format_set_bold(book->header_format);
    format_set_bg_color(book->header_format, HEADER_COLOUR);
    arrappend(book->long_cells.headers, long_headers, COUNT_OF(long_headers));
    book->fill(book, book->context);
    close_sheet(book, &book->table);
    close_sheet(book, &book->long_cells);
}

void write_book(struct output *output, void (*fill)(struct book *book, void *context), void *context)
{
    struct book book = {output, .long_cells.table_name = "long cells", .fill = fill, .context = context};
    lxw_workbook_options options = {.constant_memory = LXW_TRUE, .tmpdir = getenv("TMPDIR")};
    if (!(book.workbook = workbook_new_opt(output->draft, &options)))
        fail(OUT_OF_MEMORY);
    const char *failure = scope_try(current_scope(), fill_book, &book);
    if (failure) {
        lxw_workbook_free(book.workbook);
        fail("%s", failure);
    }
    report_progress("compressing the workbook", 0, 1);
    require(&book, workbook_close(book.workbook));
}
