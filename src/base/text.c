#include "base/text.h"

#include <inttypes.h>

/* A report may have millions of messages, and this printf is several times faster than the C library's. */
#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb/stb_sprintf.h>

static char *room_for(char **text, size_t count)
{
    size_t length = arrlenu(*text);
    if (length + count >= arrcap(*text))
        arrsetcap(*text, length + count + 1);
    return *text + length;
}

static void extend(char *text, size_t count)
{
    stbds_header(text)->length += count;
    text[arrlenu(text)] = '\0';
}

void text_add_bytes(char **text, const char *bytes, size_t count)
{
    memcpy(room_for(text, count), bytes, count);
    extend(*text, count);
}

void text_add(char **text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

static char *accept_piece(const char *piece, void *context, int length)
{
    (void)piece;
    char **text = context;
    extend(*text, (size_t)length);
    return room_for(text, STB_SPRINTF_MIN);
}

void text_printf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    stbsp_vsprintfcb(accept_piece, text, room_for(text, STB_SPRINTF_MIN), format, arguments);
    va_end(arguments);
    extend(*text, 0);
}

void text_add_number(char **text, int64_t number)
{
    char digits[sizeof "-9223372036854775808"], *end = digits + sizeof digits, *first = end;
    for (uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number; rest || first == end; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    text_add_bytes(text, first, (size_t)(end - first));
}

void text_add_count(char **text, uint64_t count, const char *singular, const char *plural)
{
    text_printf(text, "%" PRIu64 " %s", count, count == 1 ? singular : plural);
}

void text_reset(char **text)
{
    arrclear(*text);
    text_add(text, "");
}
