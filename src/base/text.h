/* Text that grows: an stb_ds array of char, always followed by a NUL. NULL is the empty text. */
#ifndef DEPVERIFY_BASE_TEXT_H
#define DEPVERIFY_BASE_TEXT_H

#include "base/containers.h"

void text_add_bytes(char **text, const char *bytes, size_t count);
void text_add(char **text, const char *string);
void text_printf(char **text, const char *format, ...) PRINTF_LIKE(2);
void text_add_number(char **text, int64_t number);
/* "1 task", "2 tasks" */
void text_add_count(char **text, uint64_t count, const char *singular, const char *plural);
/* Empties the text and keeps its memory. It is never NULL afterwards. */
void text_reset(char **text);

#endif
