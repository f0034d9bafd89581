/* Finds the header and the separator in the first bytes of a file. */
#ifndef DEPVERIFY_TRACE_CSV_HEADER_H
#define DEPVERIFY_TRACE_CSV_HEADER_H

#include "trace/csv_reader.h"

#include <csv.h>

enum { FIELD_IGNORED = -1, FIELD_EXTRA = -2 };

struct csv_header {
    bool found;
    unsigned char separator, line_break;
    size_t size;            /* bytes up to the first row */
    uint32_t next_line;     /* the line of the first row */
    int8_t *field_columns;  /* for each field, its column or FIELD_IGNORED; an stb_ds array */
    int8_t beyond;          /* the same for fields past the header: the tail's column, or FIELD_EXTRA */
    bool tail_is_hemmed_in; /* columns that someone added follow the tail at once, so the two mingle */
    uint64_t present, required;
};

/* Fails if there is text but no usable header, unless the text may be a header that was cut short. */
struct csv_header find_csv_header(const struct csv_job *job, const char *bytes, size_t size);

void start_csv_parser(struct csv_parser *parser, unsigned char options, unsigned char separator);

#endif
