/* Text from a trace may hold any byte. These keep it text, wherever it goes. */
#ifndef DEPVERIFY_REPORT_SAFE_TEXT_H
#define DEPVERIFY_REPORT_SAFE_TEXT_H

#include "base/text.h"

#include <stdio.h>

/* Writes bytes that are not UTF-8 as \xNN. */
void text_add_utf8(char **text, const char *string);
/* Also writes so the characters that steer a terminal: controls, line breaks and changes of direction. */
void text_add_printable(char **text, const char *string);
/* Like fprintf, but all of it is made printable, and a line break follows. */
void print_line(FILE *file, const char *format, ...) PRINTF_LIKE(2);
/* A stream that makes all but line breaks printable, or NULL. It takes over `terminal`, but never closes stdout. */
FILE *open_printable(FILE *terminal);

/* One field, as UTF-8, quoted by libcsv, and behind a guard if a spreadsheet would take it for a formula. */
void text_add_csv_field(char **text, const char *string);

#endif
