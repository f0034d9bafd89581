/* Fills jansson's objects with text from a trace. A report has millions of objects with the same keys, so one object
 * is filled again and again, and keeps its members for as long as the keys come in the same order. */
#ifndef DEPVERIFY_REPORT_JSON_FILL_H
#define DEPVERIFY_REPORT_JSON_FILL_H

#include "base/text.h"

#include <jansson.h>

struct filler {
    json_t *object;
    void *next; /* the first member that is left from the last filling */
};

struct filler fill_object(json_t *object);
/* Removes the members that were not filled again. */
void fill_end(struct filler *filler);

/* An empty text is left out. */
void fill_text(struct filler *filler, const char *key, const char *text);
void fill_number(struct filler *filler, const char *key, int64_t number);
/* As 0x and hex digits, since JavaScript rounds numbers past 2^53. */
void fill_hex(struct filler *filler, const char *key, uint64_t bits);
/* These two take over the reference. */
void fill_value(struct filler *filler, const char *key, json_t *value);
void append_value(json_t *array, json_t *value);
struct filler fill_child(struct filler *filler, const char *key);
/* A new, empty array under that key. */
json_t *fill_array(struct filler *filler, const char *key);

json_t *json_of_text(const char *text);
/* Fails if jansson ran out of memory. */
json_t *made(json_t *value);
/* `flags` are json_dumps's. */
void text_add_json(char **text, const json_t *value, size_t flags);

#endif
