/* Finds the header and the separator in the first bytes of a file. */
#ifndef DEPVERIFY_CSV_CSV_HEADER_H
#define DEPVERIFY_CSV_CSV_HEADER_H

#include "csv/csv_reader.h"

#include <csv.h>

enum { FIELD_IGNORED = -1, FIELD_EXTRA = -2 };

struct csv_header {
    bool found;
    unsigned char separator, line_break;
    size_t size;              /* bytes up to the first row */
    uint32_t line, next_line; /* its own, and the one on which it ends */
    int8_t *field_columns;    /* for each field, its column or FIELD_IGNORED; an stb_ds array */
    char **names;             /* each field's text, if the job asks for the header */
    int8_t beyond;            /* the same for fields past the header: the tail's column, or FIELD_EXTRA */
    size_t whole_row_fields;  /* a row with fewer lacks a column of the format other than the tail */
    size_t tail_field;        /* the one that has the tail's name */
    size_t mingled_columns;   /* columns that someone added right after the tail, so that the two mingle */
    bool tail_is_shuffled;    /* some of its unnamed fields stand before the named one */
    uint64_t present, required;
};

/* Fails if there is text but no usable header, unless the text may be a header that was cut short. */
struct csv_header find_csv_header(const struct csv_job *job, const char *bytes, size_t size);

/* Fails if the bytes start a workbook or UTF-16 text. */
void refuse_other_formats(const char *path, const char *bytes, size_t size);
size_t byte_order_mark_size(const char *bytes, size_t size);

void start_csv_parser(struct csv_parser *parser, unsigned char options, unsigned char separator);

/* libcsv grows a field by a fixed step, which would make a long one quadratic. Call this before each piece. */
static inline void scale_csv_growth(struct csv_parser *parser, size_t least_step)
{
    csv_set_blk_size(parser, GREATER(csv_get_buffer_size(parser), least_step));
}

#endif
