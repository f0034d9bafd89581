#include "report/markup.h"

#define SPECIAL "&<>\""

unsigned leading_noncharacter(const char *utf8)
{
    if (utf8[0] != '\xEF' || utf8[1] != '\xBF')
        return 0;
    return utf8[2] == '\xBE' ? 0xFFFE : utf8[2] == '\xBF' ? 0xFFFF : 0;
}

void text_add_markup(char **text, const char *string)
{
    static const char special[] = SPECIAL;
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    char *printable = NULL;
    text_add_printable(&printable, string);
    for (const char *at = printable;; at++) {
        size_t plain = strcspn(at, SPECIAL "\xEF");
        text_add_bytes(text, at, plain);
        if (!*(at += plain))
            break;
        const char *found = strchr(special, *at);
        if (found) {
            text_add(text, entities[found - special]);
        } else if (leading_noncharacter(at)) {
            text_printf(text, "\\u%04x", leading_noncharacter(at));
            at += 2;
        } else {
            text_add_bytes(text, at, 1);
        }
    }
    arrfree(printable);
}

size_t whole_characters_within(const char *string, size_t most)
{
    enum { MOST_TRAILING_BYTES = 3 };
    size_t length = strnlen(string, most);
    for (int i = 0; i < MOST_TRAILING_BYTES && length > 0 && (string[length] & 0xC0) == 0x80; i++)
        length--;
    return length;
}
