#include "report/json_fill.h"

#include "report/safe_text.h"

#include <inttypes.h>

json_t *made(json_t *value)
{
    if (!value)
        fail(OUT_OF_MEMORY);
    return value;
}

json_t *json_of_text(const char *text)
{
    char *utf8 = NULL;
    text_add_utf8(&utf8, text);
    json_t *value = json_string_nocheck(utf8);
    arrfree(utf8);
    return made(value);
}

struct filler fill_object(json_t *object)
{
    return (struct filler){object, json_object_iter(made(object))};
}

void fill_end(struct filler *filler)
{
    while (filler->next) {
        const char *key = json_object_iter_key(filler->next);
        filler->next = json_object_iter_next(filler->object, filler->next);
        json_object_del(filler->object, key);
    }
}

/* The value that the member had at the last filling, if it is next in turn. */
static json_t *old_value(struct filler *filler, const char *key)
{
    if (!filler->next || strcmp(json_object_iter_key(filler->next), key) != 0) {
        fill_end(filler);
        return NULL;
    }
    json_t *value = json_object_iter_value(filler->next);
    filler->next = json_object_iter_next(filler->object, filler->next);
    return value;
}

static void set_member(struct filler *filler, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(filler->object, key, value) != 0)
        fail(OUT_OF_MEMORY);
}

void fill_value(struct filler *filler, const char *key, json_t *value)
{
    old_value(filler, key);
    set_member(filler, key, value);
}

void fill_text(struct filler *filler, const char *key, const char *text)
{
    if (!*text)
        return;
    json_t *old = old_value(filler, key);
    if (!old || (strcmp(json_string_value(old), text) != 0 && json_string_set(old, text) != 0))
        set_member(filler, key, json_of_text(text));
}

void fill_number(struct filler *filler, const char *key, int64_t number)
{
    if (json_integer_set(old_value(filler, key), number) != 0)
        set_member(filler, key, json_integer(number));
}

void fill_hex(struct filler *filler, const char *key, uint64_t bits)
{
    char text[sizeof "0x" + 2 * sizeof bits];
    snprintf(text, sizeof text, "0x%" PRIx64, bits);
    fill_text(filler, key, text);
}

struct filler fill_child(struct filler *filler, const char *key)
{
    json_t *child = old_value(filler, key);
    if (!child)
        set_member(filler, key, child = json_object());
    return fill_object(child);
}

json_t *fill_array(struct filler *filler, const char *key)
{
    json_t *array = json_array();
    fill_value(filler, key, array);
    return array;
}

void append_value(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        fail(OUT_OF_MEMORY);
}

void text_add_json(char **text, const json_t *value, size_t flags)
{
    size_t start = arrlenu(*text), size = 0;
    do {
        arrsetcap(*text, start + size + 2);
        size = json_dumpb(value, *text + start, arrcap(*text) - start, flags);
    } while (size >= arrcap(*text) - start);
    if (size == 0)
        fail(OUT_OF_MEMORY);
    arrresize(*text, start + size);
    (*text)[start + size] = '\0';
}
