#include "ops/dump/config.h"

#include "ops/describe/position.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_PATH_BYTES = 512, DEFAULT_STATISTICS = (1U << STAT_L2_NORM) - 1 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

__attribute__((format(printf, 2, 3))) static bool refuse(char *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error, CONFIG_ERROR_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

static int index_of(const char *word, const char *const *words)
{
    for (int i = 0; word && words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static bool refuse_with_choices(char *error, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++) {
        size_t used = strlen(error);
        snprintf(error + used, CONFIG_ERROR_BYTES - used, "%s\"%s\"", i ? ", " : " ", choices[i]);
    }
    return false;
}

static bool check_keys(json_t *object, const char *where, const char *const *keys, char *error)
{
    if (!json_is_object(object))
        return refuse(error, "%s must be an object", where);
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        if (index_of(key, keys) < 0) {
            refuse(error, "the key \"%.100s\" in %s is not supported; these are:", key, where);
            return refuse_with_choices(error, keys);
        }
    }
    return true;
}

/* Leaves `choice` as it is if there is no value. */
static bool read_choice(const json_t *value, const char *key, const char *const *words, int *choice, char *error)
{
    if (!value || (*choice = index_of(json_string_value(value), words)) >= 0)
        return true;
    if (json_is_string(value))
        refuse(error, "\"%.100s\" is not supported for %s; these are:", json_string_value(value), key);
    else
        refuse(error, "%s must be one of the strings", key);
    return refuse_with_choices(error, words);
}

static bool read_member(json_t *object, const char *key, const char *const *words, int *choice, char *error)
{
    return read_choice(json_object_get(object, key), key, words, choice, error);
}

static bool check_name(const json_t *value, const char *key, char *error)
{
    return json_string_length(value) > 0 || refuse(error, "%s must be a string that is not empty", key);
}

typedef bool check_item(json_t *item, const char *key, char *error);

static bool check_list(json_t *object, const char *key, size_t least, size_t most, check_item *check, char *error)
{
    json_t *list = json_object_get(object, key);
    if (!list)
        return true;
    if (!json_is_array(list))
        return refuse(error, "%s must be an array", key);
    if (json_array_size(list) < least)
        return refuse(error, "%s must not be empty", key);
    if (json_array_size(list) > most)
        return refuse(error, "%s has more than %zu items", key, most);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!check(json_array_get(list, i), key, error))
            return false;
    return true;
}

static bool check_op_name(json_t *item, const char *key, char *error)
{
    return json_string_length(item) > 0 || refuse(error, "each item of %s must be an operator's name", key);
}

static bool check_position(json_t *item, const char *key, char *error)
{
    struct position position;
    return (json_is_string(item) && dv_parse_position(json_string_value(item), &position)) ||
           refuse(error, "each item of %s must be a string like \"input0\" or \"output1\"", key);
}

static bool check_blacklisted(json_t *item, const char *key, char *error)
{
    return check_keys(item, key, WORDS("name", "pos"), error) &&
           check_name(json_object_get(item, "name"), "a blacklist's name", error) &&
           check_list(item, "pos", 0, SIZE_MAX, check_position, error);
}

static bool check_range(json_t *item, const char *key, char *error)
{
    return check_keys(item, key, WORDS("begin", "end"), error) &&
           check_name(json_object_get(item, "begin"), "opname_range's begin", error) &&
           check_name(json_object_get(item, "end"), "opname_range's end", error);
}

static bool check_entry(json_t *entry, const char *key, char *error)
{
    return check_keys(
               entry, key,
               WORDS("model_name", "layer", "opname_blacklist", "optype_blacklist", "opname_range", "watcher_nodes"),
               error) &&
           check_list(entry, "layer", 0, SIZE_MAX, check_op_name, error) &&
           check_list(entry, "watcher_nodes", 1, SIZE_MAX, check_op_name, error) &&
           check_list(entry, "opname_blacklist", 0, MAX_LIST_ITEMS, check_blacklisted, error) &&
           check_list(entry, "optype_blacklist", 0, MAX_LIST_ITEMS, check_blacklisted, error) &&
           check_list(entry, "opname_range", 0, SIZE_MAX, check_range, error);
}

static bool entry_suits_scene(const struct dump_config *config, json_t *entry, bool op_level, char *error)
{
    json_t *model = json_object_get(entry, "model_name"), *layer = json_object_get(entry, "layer");
    if (model && !(config->single_ops && json_is_string(model)) && !check_name(model, "model_name", error))
        return false;
    if (layer && json_array_size(layer) == 0 && !config->single_ops)
        return refuse(error, "layer must not be empty; leave it out to take every operator");

    for (const char *const *key = WORDS("opname_blacklist", "optype_blacklist", "opname_range"); *key; key++)
        if (!op_level && json_array_size(json_object_get(entry, *key)) > 0)
            return refuse(error, "%s needs \"dump_level\": \"op\"", *key);
    if (json_array_size(json_object_get(entry, "opname_range")) > 0 && json_string_length(model) == 0)
        return refuse(error, "opname_range needs a model_name");

    bool watches = json_object_get(entry, "watcher_nodes") != NULL;
    if (config->scene != SCENE_WATCHER)
        return !watches || refuse(error, "watcher_nodes needs \"dump_scene\": \"watcher\"");
    if (model)
        return refuse(error, "model_name cannot be used in the watcher scene");
    return watches || refuse(error, "the watcher scene needs watcher_nodes in each item of dump_list");
}

static bool read_entries(struct dump_config *config, json_t *dump, char *error)
{
    int level = -1;
    if (!read_member(dump, "dump_level", WORDS("op", "all"), &level, error) ||
        !check_list(dump, "dump_list", 0, SIZE_MAX, check_entry, error))
        return false;
    config->entries = json_object_get(dump, "dump_list");
    if (config->scene == SCENE_WATCHER && json_array_size(config->entries) == 0)
        return refuse(error, "the watcher scene needs a dump_list with watcher_nodes");
    for (size_t i = 0; i < json_array_size(config->entries); i++)
        if (!entry_suits_scene(config, json_array_get(config->entries, i), level == 0, error))
            return false;
    return true;
}

static bool read_scene(struct dump_config *config, json_t *dump, char *error)
{
    int scene = -1, debug = 0, single_ops = 0;
    if (!read_member(dump, "dump_scene", WORDS("watcher", "aic_err_brief_dump", "lite_exception", "aic_err_norm_dump"),
                     &scene, error) ||
        !read_member(dump, "dump_debug", WORDS("off", "on"), &debug, error) ||
        !read_member(dump, "dump_op_switch", WORDS("off", "on"), &single_ops, error))
        return false;
    if ((scene >= 0) + debug + single_ops > 1)
        return refuse(error,
                      "only one of dump_scene, \"dump_debug\": \"on\" and \"dump_op_switch\": \"on\" may be given");
    config->single_ops = single_ops;
    config->scene = debug ? SCENE_OVERFLOW : scene == 0 ? SCENE_WATCHER : scene > 0 ? SCENE_EXCEPTION : SCENE_NORMAL;

    int mode = config->scene == SCENE_OVERFLOW || config->scene == SCENE_EXCEPTION ? MODE_ALL : MODE_OUTPUT;
    if (!read_member(dump, "dump_mode", WORDS("input", "output", "all"), &mode, error))
        return false;
    config->mode = mode;
    return config->scene != SCENE_WATCHER || mode == MODE_OUTPUT ||
           refuse(error, "the watcher scene needs \"dump_mode\": \"output\"");
}

/* CANN's device side sends its dumps to the host that such a prefix names, which is where this library runs. */
static const char *without_host(const char *path)
{
    char host[INET_ADDRSTRLEN];
    struct in_addr address;
    size_t length = strcspn(path, ":");
    if (path[length] != ':' || length >= sizeof host)
        return path;
    snprintf(host, length + 1, "%s", path);
    return inet_pton(AF_INET, host, &address) == 1 ? path + length + 1 : path;
}

static bool read_path(struct dump_config *config, json_t *dump, char *error)
{
    json_t *path = json_object_get(dump, "dump_path");
    config->path = ".";
    if (!path)
        return config->scene == SCENE_EXCEPTION || refuse(error, "dump_path is missing");
    if (!check_name(path, "dump_path", error))
        return false;
    if (json_string_length(path) > MAX_PATH_BYTES)
        return refuse(error, "dump_path is longer than %d bytes", MAX_PATH_BYTES);
    config->path = without_host(json_string_value(path));
    return *config->path || refuse(error, "dump_path names a host but no directory");
}

static bool read_statistics(struct dump_config *config, json_t *dump, char *error)
{
    int wanted = 0;
    if (!read_member(dump, "dump_data", WORDS("tensor", "stats"), &wanted, error))
        return false;
    json_t *chosen = json_object_get(dump, "dump_stats");
    if (!chosen) {
        config->statistics = wanted ? DEFAULT_STATISTICS : 0;
        return true;
    }
    if (!wanted)
        return refuse(error, "dump_stats needs \"dump_data\": \"stats\"");
    if (json_array_size(chosen) == 0)
        return refuse(error, "dump_stats must be an array that is not empty");
    for (size_t i = 0; i < json_array_size(chosen); i++) {
        int statistic = 0;
        if (!read_choice(json_array_get(chosen, i), "dump_stats",
                         WORDS("Max", "Min", "Avg", "Nan", "Negative Inf", "Positive Inf", "L2norm"), &statistic,
                         error))
            return false;
        config->statistics |= 1U << statistic;
    }
    return true;
}

static bool read_steps(struct dump_config *config, json_t *dump, char *error)
{
    json_t *steps = json_object_get(dump, "dump_step");
    if (!steps)
        return true;
    if (!check_name(steps, "dump_step", error))
        return false;
    for (const char *item = json_string_value(steps);;) {
        if (config->step_count == MAX_LIST_ITEMS)
            return refuse(error, "dump_step has more than %d items", MAX_LIST_ITEMS);
        uint64_t first = 0;
        const char *rest = dv_parse_digits(item, &first);
        uint64_t last = first;
        if (rest && *rest == '-')
            rest = dv_parse_digits(rest + 1, &last);
        if (!rest || (*rest && *rest != '|') || first > last)
            return refuse(error, "dump_step must look like \"0|5|10-20\", but has \"%.*s\"", (int)strcspn(item, "|"),
                          item);
        config->steps[config->step_count].first = first;
        config->steps[config->step_count++].last = last;
        if (!*rest)
            return true;
        item = rest + 1;
    }
}

static bool read_root(struct dump_config *config, char *error)
{
    if (!check_keys(config->root, "the top level", WORDS("dump"), error))
        return false;
    json_t *dump = json_object_get(config->root, "dump");
    if (!dump || (json_is_object(dump) && json_object_size(dump) == 0))
        return true;
    return check_keys(dump, "dump",
                      WORDS("dump_path", "dump_mode", "dump_data", "dump_stats", "dump_step", "dump_op_switch",
                            "dump_debug", "dump_scene", "dump_level", "dump_list"),
                      error) &&
           read_scene(config, dump, error) && read_path(config, dump, error) && read_statistics(config, dump, error) &&
           read_steps(config, dump, error) && read_entries(config, dump, error);
}

bool dv_config_read(struct dump_config *config, json_t *root, const json_error_t *syntax,
                    char error[CONFIG_ERROR_BYTES])
{
    *config = (struct dump_config){.root = root};
    if (!root && syntax->line > 0)
        return refuse(error, "line %d, column %d: %s", syntax->line, syntax->column, syntax->text);
    if (!root)
        return refuse(error, "%s", syntax->text);
    if (read_root(config, error))
        return true;
    dv_config_free(config);
    return false;
}

void dv_config_free(struct dump_config *config)
{
    json_decref(config->root);
    *config = (struct dump_config){0};
}
