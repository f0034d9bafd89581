/* The one way in for CSV files: finds the header, lets libcsv split the rows, and converts the columns asked for. */
#ifndef DEPVERIFY_CSV_CSV_READER_H
#define DEPVERIFY_CSV_CSV_READER_H

#include "base/containers.h"
#include "format/format.h"

enum { MAX_COLUMNS = 62 };

enum column_type {
    COLUMN_UNUSED,
    COLUMN_INTEGER,  /* `number`, from `min` to `max` */
    COLUMN_UNSIGNED, /* `bits`: any 64-bit number, decimal or 0x hex */
    COLUMN_FLAG,     /* `number`: 0, 1, FALSE or TRUE */
    COLUMN_WORD,     /* `number`: the place in `words`, in any letter case */
    COLUMN_TEXT,     /* `text`, without its formula guard */
    COLUMN_LIST,     /* `items`: [1;2;3], at most `max_items` of them, each from `min` to `max` */
    COLUMN_RANGES,   /* the same, but `items` holds the first and the last of each run of consecutive numbers */
    COLUMN_TAIL,     /* `items`: this field and the unnamed ones after it, each empty or an integer */
};

struct column {
    enum column_type type;
    bool optional; /* the column may be absent and its fields empty; `number` is then `fallback` */
    int64_t min, max, fallback;
    const char *const *words;
    uint32_t max_items; /* 0 for no limit */
    bool may_be_empty;  /* like `optional`, but the header must have it */
    bool may_be_absent; /* like `optional`, but if the header has it, so must every row */
};

struct csv_value {
    union {
        int64_t number;
        uint64_t bits;
    };
    int64_t *items; /* an stb_ds array */
    char *text;     /* valid during the call; "" if empty */
};

struct csv_row {
    const struct csv_value *values; /* by the file's column enum */
    uint64_t given;                 /* a bit for each column whose field is not empty */
    uint32_t line;
    bool tail_is_shuffled; /* its items are all there, but their order is lost */
    void *context;
    void *part;    /* see csv_job.merge */
    char **fields; /* see csv_job.take_header */
    size_t field_count;
};

/* What a writer that was stopped short may have left at the end of the file. */
enum torn_policy { TORN_NOTHING, TORN_LAST_ROW, TORN_LAST_LINES };

struct csv_job {
    const char *path;
    const struct file_format *format;
    const struct column *columns; /* one for each column of the format */
    enum torn_policy may_be_torn;
    void (*take_row)(struct csv_row *row);
    void *context;

    /* Without `merge`, rows come in order on the calling thread. With it, blocks of rows are read side by side, each
     * into a `part` that starts out zeroed; `merge` gets the parts in file order and empties them for reuse. */
    void (*merge)(void *part, void *context);
    void (*release)(void *part); /* frees what a part holds, at the end; may be NULL */
    size_t part_size;
    unsigned jobs;

    bool has_full_rows;  /* its writer leaves no field out, so a last row that is short was cut */
    bool skips_bad_rows; /* wherever they stand */

    /* For showing a file as it stands. With this in place of `columns`, no field is judged, and each row has `fields`:
     * their texts without formula guards. It comes before any row, with an array of each header field's text and one
     * of its column, or a negative number if it is none of the format's. */
    void (*take_header)(char **names, const int8_t *columns, void *context);
    bool has_tail; /* the format's last column starts one */
};

struct csv_outcome {
    bool exists;
    bool empty;        /* not even a header */
    bool torn;         /* lines at the end were skipped */
    bool unterminated; /* the last line has no line break */
    bool padded;       /* it ends in a blank line, as a file does that the recorder has not closed */
    bool long_padded;  /* in more of them than anyone types */
    uint32_t header_line;
    uint64_t columns; /* a bit for each column in the header */
    uint64_t rows;
    const char *problem; /* with the first row that `skips_bad_rows` alone let pass, or NULL */
};

/* Fails with "path:line: column NAME: cause" on unusable input. A file that is absent has no rows. */
struct csv_outcome csv_read(const struct csv_job *job);

/* Marks the row as unusable, from within `take_row`, which should then return. */
void csv_reject(struct csv_row *row, int column, const char *format, ...) PRINTF_LIKE(3);

static inline bool csv_given(const struct csv_row *row, int column)
{
    return row->given >> column & 1;
}

#endif
