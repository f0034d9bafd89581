#include "record/row.h"

#include <csv.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Rows are built outside the writer's lock, which is what keeps the host's errno elsewhere. */

char *dv_row_grow(struct row *row, size_t size)
{
    size_t used = (size_t)(row->end - row->start);
    if (!row->error && size >= MAX_FIELD_BYTES - used)
        row->error = E2BIG;
    if (row->error)
        return NULL;
    size_t capacity = used + size + sizeof row->local;
    int host_errno = HOST_ERRNO;
    char *heap = malloc(capacity + LOG_STEP);
    HOST_ERRNO = host_errno;
    if (!heap) {
        row->error = ENOMEM;
        return NULL;
    }
    memcpy(heap, row->start, used);
    dv_row_free(row);
    row->start = heap;
    row->end = heap + used;
    row->limit = heap + (capacity < MAX_FIELD_BYTES ? capacity : MAX_FIELD_BYTES);
    return row->end;
}

void dv_row_free_heap(struct row *row)
{
    int host_errno = HOST_ERRNO;
    free(row->start);
    HOST_ERRNO = host_errno;
}

void dv_row_text(struct row *row, const char *text)
{
    if (!text)
        text = "";
    size_t length = strlen(text);
    size_t guard = dv_needs_text_guard(text[0]);
    /* Quoting at most doubles a text. Only for a long one is the exact size worth a pass of its own. */
    size_t room = length < sizeof row->local ? 2 * length + 2 : csv_write(NULL, 0, text, length);
    char *at = dv_field_begin(row, guard + room);
    if (!at)
        return;
    size_t size = guard + csv_write(at + guard, room, text, length);
    if (guard) {
        at[0] = at[1];
        at[1] = TEXT_GUARD;
    }
    dv_field_end(row, at + size);
}

void dv_row_hex(struct row *row, uint64_t value)
{
    int digits = (64 - __builtin_clzll(value | 1) + 3) / 4;
    char *at = dv_field_begin(row, 2 + (size_t)digits);
    if (!at)
        return;
    *at++ = '0';
    *at++ = 'x';
    while (digits--)
        *at++ = "0123456789abcdef"[value >> 4 * digits & 15];
    dv_field_end(row, at);
}

void dv_row_real(struct row *row, double value)
{
    if (!isfinite(value)) {
        dv_row_text(row, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
        return;
    }
    int host_errno = HOST_ERRNO;
    /* The host's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain) {
        locale_t host_locale = uselocale(plain);
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value);
        if (strtod(digits, NULL) != value)
            snprintf(digits, sizeof digits, "%.*g", DBL_DECIMAL_DIG, value);
        uselocale(host_locale);
        freelocale(plain);
        dv_row_word(row, digits);
    } else {
        row->error = ENOMEM;
    }
    HOST_ERRNO = host_errno;
}

static void add_list(struct row *row, const uint64_t *values, size_t count, bool is_signed)
{
    char *at = dv_list_begin(row, count, DECIMAL_BYTES);
    if (!at)
        return;
    for (size_t i = 0; i < count; i++)
        at = is_signed ? dv_put_signed_decimal(at, (int64_t)values[i]) : dv_put_decimal(at, values[i]);
    dv_list_end(row, at, count);
}

void dv_row_uint_list(struct row *row, const uint64_t *values, size_t count)
{
    add_list(row, values, count, false);
}

void dv_row_int_list(struct row *row, const int64_t *values, size_t count)
{
    add_list(row, (const uint64_t *)values, count, true);
}

static bool is_plain_word(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length <= LONGEST_WORD && !text[length];
}

void dv_row_header(struct row *row, const struct file_format *file)
{
    dv_row_begin(row, file);
    for (size_t i = 0; i < file->column_count; i++)
        (is_plain_word(file->columns[i]) ? dv_row_word : dv_row_text)(row, file->columns[i]);
}
