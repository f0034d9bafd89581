#include "report/safe_text.h"

#include "format/format.h"

#include <csv.h>
#include <locale.h>
#include <pthread.h>
#include <wchar.h>

enum { LAST_CODE_POINT = 0x10FFFF };

static locale_t utf8_locale;

static void open_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* 0 if `string` does not start with a character. */
static size_t decode(const char *string, size_t size, wchar_t *character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_utf8_locale);
    locale_t before = uselocale(utf8_locale);
    size_t length = mbrtowc(character, string, size, &(mbstate_t){0});
    uselocale(before);
    return length <= 4 && *character <= LAST_CODE_POINT ? length : 0;
}

static bool steers_terminal(wchar_t character)
{
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || character == 0x061C || character == 0x200E ||
           character == 0x200F || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* 0 if the first byte must be escaped. */
static size_t harmless_length(const char *string, size_t size, bool for_terminal)
{
    wchar_t character = 0;
    size_t length = decode(string, size, &character);
    return for_terminal && steers_terminal(character) ? 0 : length;
}

static void add_escaped(char **text, const char *string, bool for_terminal)
{
    for (;;) {
        const char *plain_end = string;
        while ((unsigned char)(*plain_end - ' ') < 0x7F - ' ')
            plain_end++;
        text_add_bytes(text, string, (size_t)(plain_end - string));
        if (!*(string = plain_end))
            return;
        size_t length = harmless_length(string, strnlen(string, 4), for_terminal);
        if (length) {
            text_add_bytes(text, string, length);
            string += length;
        } else {
            text_printf(text, "\\x%02x", (unsigned char)*string++);
        }
    }
}

void text_add_utf8(char **text, const char *string)
{
    add_escaped(text, string, false);
}

void text_add_printable(char **text, const char *string)
{
    add_escaped(text, string, true);
}

void print_line(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = mem_vprintf(format, arguments), *printable = NULL;
    va_end(arguments);
    text_add_printable(&printable, raw);
    fprintf(file, "%s\n", printable);
    arrfree(printable);
    mem_free(raw);
}

static ssize_t write_printable(void *terminal, const char *bytes, size_t size)
{
    for (size_t i = 0, length; i < size; i += GREATER(length, 1)) {
        length = bytes[i] == '\n' ? 1 : harmless_length(bytes + i, size - i, true);
        if (length)
            fwrite(bytes + i, 1, length, terminal);
        else
            fprintf(terminal, "\\x%02x", (unsigned char)bytes[i]);
    }
    return fflush(terminal) == 0 ? (ssize_t)size : 0;
}

static int close_terminal(void *terminal)
{
    return terminal == stdout ? 0 : fclose(terminal);
}

FILE *open_printable(FILE *terminal)
{
    FILE *file = fopencookie(terminal, "w", (cookie_io_functions_t){.write = write_printable, .close = close_terminal});
    if (file)
        setvbuf(file, NULL, _IOLBF, 0);
    else
        close_terminal(terminal);
    return file;
}

/* The field is put together at the end of the text, quoted beyond that, and then moved back. */
void text_add_csv_field(char **text, const char *string)
{
    size_t start = arrlenu(*text);
    if (dv_needs_text_guard(*string))
        text_add_bytes(text, &(char){TEXT_GUARD}, 1);
    text_add_utf8(text, string);
    size_t length = arrlenu(*text) - start, room = 2 * length + 2;
    if (length == 0)
        return;
    arrsetcap(*text, start + length + room + 1);
    size_t quoted = csv_write(*text + start + length, room, *text + start, length);
    memmove(*text + start, *text + start + length, quoted);
    arrresize(*text, start + quoted);
    (*text)[start + quoted] = '\0';
}
