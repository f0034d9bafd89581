/*
 * A CSV row, built on the caller's stack before the lock is taken:
 *
 *     struct row row;
 *     dv_row_begin(&row, &dv_function_file);
 *     dv_row_int(&row, key);
 *     dv_row_text(&row, name);
 *     dv_write(&row);                  (record/writer.h)
 *
 * A field that fails marks the row, which the writer then counts as dropped.
 */
#ifndef DEPVERIFY_RECORD_ROW_H
#define DEPVERIFY_RECORD_ROW_H

#include "format/format.h"
#include "record/decimal.h"
#include "record/log.h"

enum { LONGEST_WORD = 64 };

struct row {
    const struct file_format *file;
    char *start; /* local, or the heap once the row outgrows that */
    char *end;   /* each field is followed by a comma until the row is finished */
    char *limit;
    int error;
    char local[2048];
};

static inline void dv_row_begin(struct row *row, const struct file_format *file)
{
    row->file = file;
    row->start = row->end = row->local;
    row->limit = row->local + sizeof row->local - LOG_STEP;
    row->error = 0;
}

char *dv_row_grow(struct row *row, size_t size);

/* Room for a field of this size and its comma, or NULL. */
static inline char *dv_field_begin(struct row *row, size_t size)
{
    return __builtin_expect(size < (size_t)(row->limit - row->end), 1) ? row->end : dv_row_grow(row, size);
}

static inline void dv_field_end(struct row *row, char *at)
{
    *at = ',';
    row->end = at + 1;
}

/* Room for a list of numbers that have up to this many characters. NULL if there is none. */
static inline char *dv_list_begin(struct row *row, size_t count, size_t item_size)
{
    char *at = dv_field_begin(row, count < MAX_FIELD_BYTES ? count * (item_size + 1) + DECIMAL_BYTES : SIZE_MAX);
    if (at)
        *at++ = '[';
    return at;
}

static inline void dv_list_end(struct row *row, char *at, size_t count)
{
    at -= count > 0;
    *at = ']';
    dv_field_end(row, at + 1);
}

static inline void dv_row_uint(struct row *row, uint64_t value)
{
    char *at = dv_field_begin(row, DECIMAL_BYTES);
    if (at)
        dv_field_end(row, dv_put_decimal(at, value) - 1);
}

/* Always inlined and unrolled, so that the values never pass through memory. */
__attribute__((always_inline)) static inline void dv_row_ints(struct row *row, const int64_t *values, size_t count)
{
    char *at = dv_field_begin(row, count * DECIMAL_BYTES);
    if (!at)
        return;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        at = dv_put_signed_decimal(at, values[i]);
        at[-1] = ',';
    }
    row->end = at;
}

/* A field for each argument. */
#define ROW_INTS(row, ...) \
    dv_row_ints(row, (const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static inline void dv_row_int(struct row *row, int64_t value)
{
    ROW_INTS(row, value);
}

/* One of the format's own words, which need no quotes; "" leaves the field empty. */
static inline void dv_row_word(struct row *row, const char *word)
{
    char *at = dv_field_begin(row, LONGEST_WORD);
    if (!at)
        return;
    for (size_t i = 0; i < LONGEST_WORD && word[i]; i++)
        *at++ = word[i];
    dv_field_end(row, at);
}

static inline void dv_row_letter(struct row *row, char letter)
{
    char *at = dv_field_begin(row, 1);
    if (at) {
        *at = letter;
        dv_field_end(row, at + 1);
    }
}

static inline void dv_row_flag(struct row *row, bool flag)
{
    dv_row_letter(row, flag ? '1' : '0');
}

static inline void dv_row_empty(struct row *row, size_t field_count)
{
    char *at = dv_field_begin(row, field_count);
    if (at)
        row->end = (char *)memset(at, ',', field_count) + field_count;
}

/* A number from 1 up, or an empty field for 0. */
static inline void dv_row_id(struct row *row, uint64_t id)
{
    if (id)
        dv_row_uint(row, id);
    else
        dv_row_empty(row, 1);
}

void dv_row_hex(struct row *row, uint64_t value);

/* In hex if it has more digits than a spreadsheet keeps. */
static inline void dv_row_unrounded(struct row *row, uint64_t value)
{
    if (__builtin_expect(value < UINT64_C(1000000000000000), 1))
        dv_row_uint(row, value);
    else
        dv_row_hex(row, value);
}

/* Any text, quoted and guarded against spreadsheets. NULL is the empty text. */
void dv_row_text(struct row *row, const char *text);
void dv_row_real(struct row *row, double value);
void dv_row_uint_list(struct row *row, const uint64_t *values, size_t count);
void dv_row_int_list(struct row *row, const int64_t *values, size_t count);

/* The row that names the columns. */
void dv_row_header(struct row *row, const struct file_format *file);

static inline size_t dv_row_size(const struct row *row)
{
    return (size_t)(row->end - row->start);
}

/* Ends the line as a log needs it. Done before the lock is taken, it spares the copy a wait for these stores. */
static inline void dv_row_finish(struct row *row)
{
    if (row->error)
        return;
    row->end[-1] = '\n';
    memset(row->end, '\n', LOG_STEP);
}

/* For libdepverify-ops alone, whose copy of each format has another address: takes a row of dv_op_files[table]. */
__attribute__((visibility("default"))) void depv_write_operator_row_(size_t table, struct row *row);

void dv_row_free_heap(struct row *row);

static inline void dv_row_free(struct row *row)
{
    if (row->start != row->local)
        dv_row_free_heap(row);
}

#endif
