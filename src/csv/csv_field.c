#include "csv/csv_field.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_BYTES = 40, MAX_HEX_DIGITS = 16, SPREADSHEET_CELL_BYTES = 32000 };

static char ascii_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

enum field_fault convert_hex(const char *text, const char *end, uint64_t *bits)
{
    char *rest = NULL;
    *bits = isxdigit((unsigned char)text[0]) && ascii_lower(text[1]) != 'x' ? strtoull(text, &rest, 16) : 0;
    if (rest != end)
        return FIELD_MALFORMED;
    return end - text > MAX_HEX_DIGITS ? FIELD_OUT_OF_RANGE : FIELD_OK;
}

/* Not strcasecmp, whose answer depends on the host program's locale. */
enum field_fault convert_word(const char *const *words, const char *text, int64_t *number)
{
    for (*number = 0; words[*number]; ++*number) {
        const char *word = words[*number];
        for (size_t i = 0; word[i] == text[i] || ascii_lower(word[i]) == ascii_lower(text[i]); i++)
            if (!word[i])
                return FIELD_OK;
    }
    return FIELD_MALFORMED;
}

static const char *skip_spaces(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

static void add_item(const struct column *column, int64_t **items, int64_t item)
{
    if (column->type == COLUMN_RANGES && arrlenu(*items) && arrlast(*items) + 1 == item) {
        arrlast(*items) = item;
        return;
    }
    if (column->type == COLUMN_RANGES)
        arrput(*items, item);
    arrput(*items, item);
}

enum field_fault convert_list(const struct column *column, const char *text, const char *end, int64_t **items)
{
    arrclear(*items);
    if (*text != '[')
        return FIELD_MALFORMED;
    if (end[-1] != ']')
        return FIELD_UNCLOSED;
    const char *closing = end - 1;
    if (skip_spaces(text + 1) == closing)
        return FIELD_OK;
    do {
        if (column->max_items && arrlenu(*items) == column->max_items)
            return FIELD_TOO_MANY;
        int64_t item;
        text = skip_spaces(text + 1);
        enum field_fault fault = scan_integer(&text, column, &item);
        if (fault != FIELD_OK)
            return fault;
        add_item(column, items, item);
        text = skip_spaces(text);
    } while (*text == ';' || (*text == '/' && column->type == COLUMN_LIST && !column->max_items));
    return text == closing ? FIELD_OK : FIELD_MALFORMED;
}

bool is_scientific(const char *text)
{
    const char *exponent = text + strspn(text, "-0123456789.,");
    return exponent != text && (*exponent == 'E' || *exponent == 'e') && exponent[1] &&
           !exponent[1 + strspn(exponent + 1, "+0123456789")];
}

bool is_summary_label(const char *text)
{
    static const char *const words[] = {"sum",      "count", "average", "summe", "somme", "gesamt",
                                        "ergebnis", "合计",  "总计",    "汇总",  "合計",  NULL};
    int64_t place;
    return strcasestr(text, "total") || convert_word(words, text, &place) == FIELD_OK;
}

static void add_expectation(char **message, const struct column *column, const char *text)
{
    if (column->type == COLUMN_WORD) {
        text_add(message, "is not one of");
        for (const char *const *word = column->words; *word; word++)
            text_printf(message, "%s %s", word == column->words ? "" : ",", *word);
    } else if (column->type == COLUMN_FLAG) {
        text_add(message, "is not 0 or 1");
    } else if (column->type == COLUMN_LIST || column->type == COLUMN_RANGES) {
        text_add(message, "is not a list of whole numbers such as [0;1;2]");
    } else if (is_scientific(text)) {
        text_add(message, "is in scientific notation: " ROUNDED_BY_SPREADSHEET);
    } else {
        text_add(message, "is not a whole number in plain digits");
    }
}

const char *explain_field_fault(enum field_fault fault, const struct column *column, const char *text, size_t length)
{
    char *message = NULL;
    text_printf(&message, "'%.*s%s' ", SHOWN_BYTES, text, length > SHOWN_BYTES ? "..." : "");
    if (fault == FIELD_OUT_OF_RANGE && column->type == COLUMN_UNSIGNED)
        text_add(&message, "does not fit in 64 bits");
    else if (fault == FIELD_OUT_OF_RANGE)
        text_printf(&message, "is outside the limits %" PRId64 " to %" PRId64, column->min, column->max);
    else if (fault == FIELD_TOO_MANY)
        text_printf(&message, "is past the limit of %u dimensions", column->max_items);
    else if (fault == FIELD_UNCLOSED && length > SPREADSHEET_CELL_BYTES)
        text_add(&message,
                 "has no closing ]; a spreadsheet cuts a cell at 32,767 characters, so check the original file");
    else if (fault == FIELD_UNCLOSED)
        text_add(&message, "has no closing ]; in a file separated by semicolons, lists need quotes");
    else
        add_expectation(&message, column, text);
    return message;
}
