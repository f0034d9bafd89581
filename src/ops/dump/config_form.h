/* Whether the "dump" object of an acl.json has the types and the words that CANN asks for, whatever they mean. */
#ifndef DEPVERIFY_OPS_CONFIG_FORM_H
#define DEPVERIFY_OPS_CONFIG_FORM_H

#include <jansson.h>
#include <stdbool.h>

enum { CONFIG_MESSAGE_BYTES = 512 };

/* What the user is told of a configuration. */
struct config_remarks {
    char error[CONFIG_MESSAGE_BYTES];
    json_t *notes; /* an array of strings, for the caller to release */
};

/* Returns false. */
bool dv_config_refuse(struct config_remarks *remarks, const char *format, ...) __attribute__((format(printf, 2, 3)));
void dv_config_note(struct config_remarks *remarks, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The words of dump_mode and of dump_stats, in the order of their enums. */
extern const char *const dv_mode_words[], *const dv_statistic_words[];

/* The place of a word in a list that ends with NULL, or -1. */
int dv_word_index(const char *word, const char *const *words);

bool dv_config_has_form(json_t *dump, struct config_remarks *remarks);

#define JSON_FOR_EACH(item, array) \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

/* "" if there is no such string. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* 0 if there is no such array. */
static inline size_t count_at(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

#endif
