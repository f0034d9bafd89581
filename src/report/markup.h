/* Text from a trace, for formats that are XML or take its entities. */
#ifndef DEPVERIFY_REPORT_MARKUP_H
#define DEPVERIFY_REPORT_MARKUP_H

#include "report/safe_text.h"

/* Printable, and safe both between tags and in a quoted attribute. */
void text_add_markup(char **text, const char *string);

/* U+FFFE or U+FFFF, which XML forbids even as an entity, if UTF-8 text starts with one; else 0. */
unsigned leading_noncharacter(const char *utf8);
/* The length of the longest start of `string` that has at most `most` bytes and cuts no character in two. */
size_t whole_characters_within(const char *string, size_t most);

#endif
