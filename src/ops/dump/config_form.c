#include "ops/dump/config_form.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A value is an object if the key has members, and else a string. */
struct key {
    const char *name;
    bool is_list;
    const char *const *words; /* NULL for any string */
    const struct key *members;
};

const char *const dv_mode_words[] = {"input", "output", "all", NULL};
const char *const dv_statistic_words[] = {"Max", "Min", "Avg", "Nan", "Negative Inf", "Positive Inf", "L2norm", NULL};

static const struct key blacklist_keys[] = {{"name"}, {"pos", true}, {0}};
static const struct key range_keys[] = {{"begin"}, {"end"}, {0}};

static const struct key entry_keys[] = {
    {"model_name"},
    {"layer", true},
    {"watcher_nodes", true},
    {"opname_blacklist", true, .members = blacklist_keys},
    {"optype_blacklist", true, .members = blacklist_keys},
    {"opname_range", true, .members = range_keys},
    {0},
};

static const struct key dump_keys[] = {
    {"dump_path"},
    {"dump_step"},
    {"dump_kernel_data"},
    {"dump_mode", .words = dv_mode_words},
    {"dump_data", .words = WORDS("tensor", "stats")},
    {"dump_stats", true, dv_statistic_words},
    {"dump_op_switch", .words = WORDS("on", "off")},
    {"dump_debug", .words = WORDS("on", "off")},
    {"dump_level", .words = WORDS("op", "kernel", "all")},
    {"dump_scene",
     .words = WORDS("watcher", "aic_err_brief_dump", "lite_exception", "aic_err_norm_dump", "aic_err_detail_dump")},
    {"dump_list", true, .members = entry_keys},
    {0},
};

bool dv_config_refuse(struct config_remarks *remarks, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remarks->error, sizeof remarks->error, format, arguments);
    va_end(arguments);
    return false;
}

void dv_config_note(struct config_remarks *remarks, const char *format, ...)
{
    char note[CONFIG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (!remarks->notes)
        remarks->notes = json_array();
    json_array_append_new(remarks->notes, json_string_nocheck(note));
}

int dv_word_index(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static bool is_string_of(const json_t *value, const struct key *key, struct config_remarks *remarks)
{
    if (json_is_string(value) && (!key->words || dv_word_index(json_string_value(value), key->words) >= 0))
        return true;
    if (json_is_string(value))
        dv_config_refuse(remarks, "\"%.100s\" is no value of %s", json_string_value(value), key->name);
    else
        dv_config_refuse(remarks, "%s%s must be a string", key->is_list ? "each item of " : "", key->name);
    for (size_t i = 0; key->words && key->words[i]; i++) {
        size_t used = strlen(remarks->error);
        snprintf(remarks->error + used, sizeof remarks->error - used, "%s\"%s\"", i ? ", " : "; it takes ",
                 key->words[i]);
    }
    return false;
}

static bool is_item_of(json_t *value, const struct key *key, struct config_remarks *remarks);

static bool is_value_of(json_t *value, const struct key *key, struct config_remarks *remarks)
{
    if (!key->is_list)
        return is_item_of(value, key, remarks);
    if (!json_is_array(value))
        return dv_config_refuse(remarks, "%s must be an array", key->name);
    json_t *item;
    JSON_FOR_EACH (item, value)
        if (!is_item_of(item, key, remarks))
            return false;
    return true;
}

static bool is_item_of(json_t *value, const struct key *key, struct config_remarks *remarks)
{
    if (!key->members)
        return is_string_of(value, key, remarks);
    if (!json_is_object(value))
        return dv_config_refuse(remarks, "%s%s must be an object", key->is_list ? "each item of " : "", key->name);
    for (void *place = json_object_iter(value); place; place = json_object_iter_next(value, place)) {
        const struct key *member = key->members;
        while (member->name && strcmp(member->name, json_object_iter_key(place)) != 0)
            member++;
        if (!member->name)
            dv_config_note(remarks, "\"%.100s\" in %s is no known key, and has no effect", json_object_iter_key(place),
                           key->name);
        else if (!is_value_of(json_object_iter_value(place), member, remarks))
            return false;
    }
    return true;
}

bool dv_config_has_form(json_t *dump, struct config_remarks *remarks)
{
    return is_value_of(dump, &(struct key){"dump", .members = dump_keys}, remarks);
}
