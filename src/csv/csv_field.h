/* Turns the text of one field into its column's value. */
#ifndef DEPVERIFY_CSV_CSV_FIELD_H
#define DEPVERIFY_CSV_CSV_FIELD_H

#include "base/text.h"
#include "csv/csv_reader.h"

#define ROUNDED_BY_SPREADSHEET                                                                                         \
    "a spreadsheet rounded it and its digits are lost; check the original file, or import this column as text before " \
    "saving"

enum field_fault { FIELD_OK, FIELD_MALFORMED, FIELD_OUT_OF_RANGE, FIELD_TOO_MANY, FIELD_UNCLOSED };

/* Says what is wrong with the text, and where a spreadsheet is to blame, the way out. */
const char *explain_field_fault(enum field_fault fault, const struct column *column, const char *text, size_t length);

/* Such as 9.39342E+13. */
bool is_scientific(const char *text);

/* Such as "Total", with which a spreadsheet starts the row that sums up a table. */
bool is_summary_label(const char *text);

enum field_fault convert_word(const char *const *words, const char *text, int64_t *number);
enum field_fault convert_list(const struct column *column, const char *text, const char *end, int64_t **items);
enum field_fault convert_hex(const char *text, const char *end, uint64_t *bits);

/* What follows runs for every field of a trace, so it is inlined into the reader. */

/* With no call in it, so that the functions that inline it need save no registers. */
static inline bool fits_64_bits(const char *digits, const char *end)
{
    for (uint64_t total = 0; digits < end; digits++)
        if (__builtin_mul_overflow(total, 10, &total) || __builtin_add_overflow(total, *digits - '0', &total))
            return false;
    return true;
}

static inline enum field_fault scan_digits(const char **cursor, uint64_t *bits)
{
    enum { SAFE_DIGITS = 19 };
    const char *start = *cursor, *at = start;
    uint64_t total = 0;
    for (unsigned digit; (digit = (unsigned)(unsigned char)*at - '0') <= 9; at++)
        total = total * 10 + digit;
    *cursor = at;
    *bits = total;
    size_t count = (size_t)(at - start);
    if (count - 1 < SAFE_DIGITS)
        return FIELD_OK;
    return count == 0 ? FIELD_MALFORMED : fits_64_bits(start, at) ? FIELD_OK : FIELD_OUT_OF_RANGE;
}

static inline enum field_fault scan_integer(const char **cursor, const struct column *column, int64_t *number)
{
    bool negative = **cursor == '-';
    *cursor += negative;
    uint64_t magnitude;
    enum field_fault fault = scan_digits(cursor, &magnitude);
    *number = (int64_t)(negative ? 0 - magnitude : magnitude);
    if (fault == FIELD_OK && (magnitude > INT64_MAX || *number < column->min || *number > column->max))
        return FIELD_OUT_OF_RANGE;
    return fault;
}

/* Data frames and number formats write 5 as 5.0 or 5.00. With three zeros it could be five thousand. */
static inline bool ends_number(const char *rest, const char *end)
{
    return __builtin_expect(rest == end, true) ||
           ((*rest == '.' || *rest == ',') && end - rest <= 3 && rest[1] == '0' && end[-1] == '0');
}

static inline __attribute__((always_inline)) enum field_fault
convert_as(enum column_type type, const struct column *column, const char *text, size_t length, struct csv_value *value)
{
    static const char *const flag_words[] = {"0", "1", "FALSE", "TRUE", "0.0", "1.0", "0.00", "1.00", NULL};
    const char *end = text + length;
    enum field_fault fault = FIELD_OK;
    switch (type) {
    case COLUMN_INTEGER:
    case COLUMN_TAIL:
        fault = scan_integer(&text, column, &value->number);
        if (type == COLUMN_TAIL)
            arrput(value->items, value->number);
        return ends_number(text, end) ? fault : FIELD_MALFORMED;
    case COLUMN_UNSIGNED:
        if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
            return convert_hex(text + 2, end, &value->bits);
        fault = scan_digits(&text, &value->bits);
        return ends_number(text, end) ? fault : FIELD_MALFORMED;
    case COLUMN_FLAG:
        fault = convert_word(flag_words, text, &value->number);
        value->number &= 1;
        return fault;
    case COLUMN_WORD:
        return convert_word(column->words, text, &value->number);
    case COLUMN_TEXT:
        text_reset(&value->text);
        text += text[0] == TEXT_GUARD && dv_needs_text_guard(text[1]);
        text_add_bytes(&value->text, text, (size_t)(end - text));
        return FIELD_OK;
    case COLUMN_LIST:
    case COLUMN_RANGES:
        return convert_list(column, text, end, &value->items);
    case COLUMN_UNUSED:
        break;
    }
    return FIELD_OK;
}

/* `text` has a NUL at `length`, which is not 0. */
static inline enum field_fault convert_field(const struct column *column, const char *text, size_t length,
                                             struct csv_value *value)
{
    return convert_as(column->type, column, text, length, value);
}

#endif
