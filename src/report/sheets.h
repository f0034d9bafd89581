/* Tables in an .xlsx file, written row by row in constant memory. A table that outgrows a sheet goes on in another,
 * and so does a text that outgrows a cell. */
#ifndef DEPVERIFY_REPORT_SHEETS_H
#define DEPVERIFY_REPORT_SHEETS_H

#include "report/output.h"

struct book;

/* Calls `fill`, which may fail(), and leaves the workbook in the output, which must be a regular file. */
void write_book(struct output *output, void (*fill)(struct book *book, void *context), void *context);

/* `headers` is an stb_ds array, which must last until the next table begins. With the last table's name, that table
 * goes on: in its sheet if the headers are the same. */
void begin_table(struct book *book, const char *name, const char **headers);
void begin_row(struct book *book);
/* These fill the row's next cell. A text is never a formula, whatever it starts with. */
void add_text_cell(struct book *book, const char *text);
void add_number_cell(struct book *book, double number);

#endif
