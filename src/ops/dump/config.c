/* The rules are those of CANN's dump_config_converter.cpp, dump_manager.cc and dump_properties.cc. */
#include "ops/dump/config.h"

#include "ops/describe/position.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATH_BYTES = 512, DEFAULT_STATISTICS = (1U << STAT_L2_NORM) - 1 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DIGITS "0123456789"

static bool has_value(const json_t *object, const char *key, const char *word)
{
    return strcmp(text_at(object, key), word) == 0;
}

static bool read_scene(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    bool has_scene = json_object_get(dump, "dump_scene"), overflow = has_value(dump, "dump_debug", "on");
    config->single_ops = has_value(dump, "dump_op_switch", "on");
    config->scene = has_value(dump, "dump_scene", "watcher") ? SCENE_WATCHER
                    : has_scene                              ? SCENE_EXCEPTION
                    : overflow                               ? SCENE_OVERFLOW
                                                             : SCENE_NORMAL;
    return has_scene + overflow + config->single_ops <= 1 ||
           dv_config_refuse(
               remarks, "only one of dump_scene, \"dump_debug\": \"on\" and \"dump_op_switch\": \"on\" may be given");
}

/* Takes out a key that the scene does not look at. */
static void set_aside(json_t *dump, const char *key, const char *scene, struct config_remarks *remarks)
{
    const json_t *value = json_object_get(dump, key);
    bool narrows = json_is_object(json_array_get(value, 0)) ? json_object_size(json_array_get(value, 0)) > 0
                                                            : json_string_length(value) + json_array_size(value) > 0;
    if (narrows && !has_value(dump, key, "all"))
        dv_config_note(remarks, "%s has no effect in %s, as in CANN", key, scene);
    json_object_del(dump, key);
}

static void narrow_to_scene(const struct dump_config *config, json_t *dump, struct config_remarks *remarks)
{
    static const char *const unused[] = {"dump_mode", "dump_list", "dump_step", "dump_data", "dump_stats"};
    size_t count = config->scene == SCENE_EXCEPTION ? 5 : config->scene == SCENE_OVERFLOW ? 2 : 0;
    for (size_t i = 0; i < count; i++)
        set_aside(dump, unused[i], config->scene == SCENE_OVERFLOW ? "overflow mode" : "an exception dump", remarks);
}

static void note_what_needs_a_device(const json_t *dump, struct config_remarks *remarks)
{
    if (has_value(dump, "dump_scene", "aic_err_detail_dump"))
        dv_config_note(remarks, "aic_err_detail_dump dumps a faulting operator's tensors, but not the core's state");
    if (has_value(dump, "dump_level", "kernel"))
        dv_config_note(remarks, "\"dump_level\": \"kernel\" takes each operator as one kernel");
    if (json_object_get(dump, "dump_kernel_data"))
        dv_config_note(remarks,
                       "dump_kernel_data has no effect: what a kernel prints or dumps itself is not collected");
}

static bool read_mode(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    int given = dv_word_index(text_at(dump, "dump_mode"), dv_mode_words);
    bool takes_all = config->scene == SCENE_OVERFLOW || config->scene == SCENE_EXCEPTION;
    config->mode = takes_all ? MODE_ALL : given < 0 ? MODE_OUTPUT : (enum dump_mode)given;
    return config->scene != SCENE_WATCHER || config->mode == MODE_OUTPUT ||
           dv_config_refuse(remarks, "the watcher scene needs \"dump_mode\": \"output\"");
}

/* CANN's device side sends its dumps to the host that such a prefix names, which is where this library runs. */
static const char *without_host(const char *path)
{
    char host[INET_ADDRSTRLEN];
    struct in_addr address;
    size_t length = strcspn(path, ":");
    if (path[length] != ':' || length >= sizeof host)
        return path;
    *(char *)mempcpy(host, path, length) = '\0';
    return inet_pton(AF_INET, host, &address) == 1 ? path + length + 1 : path;
}

static const char *exception_path(const char *configured)
{
    const char *choices[] = {secure_getenv("ASCEND_DUMP_PATH"), secure_getenv("ASCEND_WORK_PATH"), configured};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (choices[i] && *choices[i])
            return choices[i];
    return ".";
}

static bool read_path(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    const char *path = text_at(dump, "dump_path");
    if (config->scene == SCENE_EXCEPTION) {
        config->path = exception_path(without_host(path));
        return true;
    }
    if (strlen(path) > MAX_PATH_BYTES)
        return dv_config_refuse(remarks, "dump_path is longer than %d bytes", MAX_PATH_BYTES);
    config->path = without_host(path);
    return *config->path || dv_config_refuse(remarks, "dump_path must name a directory");
}

static bool read_statistics(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    const json_t *chosen = json_object_get(dump, "dump_stats"), *word;
    if (!has_value(dump, "dump_data", "stats"))
        return !chosen || dv_config_refuse(remarks, "dump_stats needs \"dump_data\": \"stats\"");
    JSON_FOR_EACH (word, chosen)
        config->statistics |= 1U << dv_word_index(json_string_value(word), dv_statistic_words);
    if (config->statistics)
        return true;
    config->statistics = DEFAULT_STATISTICS;
    return !chosen || dv_config_refuse(remarks, "dump_stats must not be empty");
}

/* What follows the digits, or NULL if there are none. A number that is too large is the largest. */
static const char *read_step(const char *text, uint64_t *step)
{
    *step = strtoull(text, NULL, 10);
    return strspn(text, DIGITS) ? text + strspn(text, DIGITS) : NULL;
}

static bool read_steps(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    const char *item = text_at(dump, "dump_step");
    if (!*item)
        return true;
    for (size_t count = 0; count < MAX_LIST_ITEMS; count++) {
        struct step_range *range = &config->steps[count];
        const char *rest = read_step(item, &range->first);
        range->last = range->first;
        if (rest && *rest == '-')
            rest = read_step(rest + 1, &range->last);
        if (!rest || (*rest && *rest != '|') || range->first > range->last)
            return dv_config_refuse(remarks, "dump_step must look like \"0|5|10-20\", but has \"%.*s\"",
                                    (int)strcspn(item, "|"), item);
        if (!*rest) {
            config->step_count = count + 1;
            return true;
        }
        item = rest + 1;
    }
    return dv_config_refuse(remarks, "dump_step has more than %d items", MAX_LIST_ITEMS);
}

/* In overflow mode, CANN does not check these keys. */
static bool is_excused(const struct dump_config *config, struct config_remarks *remarks)
{
    if (config->scene == SCENE_OVERFLOW)
        dv_config_note(remarks, "%s; it is left out", remarks->error);
    return config->scene == SCENE_OVERFLOW;
}

static bool check_blacklist(const json_t *entry, const char *key, struct config_remarks *remarks)
{
    const json_t *item, *text;
    struct position position;
    JSON_FOR_EACH (item, json_object_get(entry, key)) {
        if (count_at(item, "pos") == 0)
            dv_config_note(remarks, "\"%.100s\" in %s has no pos, so none of its tensors is left out",
                           text_at(item, "name"), key);
        JSON_FOR_EACH (text, json_object_get(item, "pos"))
            if (!dv_parse_position(json_string_value(text), &position))
                dv_config_note(remarks, "\"%.100s\" in pos is not like \"input0\" or \"output1\", and has no effect",
                               json_string_value(text));
    }
    return count_at(entry, key) <= MAX_LIST_ITEMS ||
           dv_config_refuse(remarks, "%s has more than %d items", key, MAX_LIST_ITEMS);
}

static bool check_narrowing(const json_t *entry, bool is_op_level, struct config_remarks *remarks)
{
    for (const char *const *key = (const char *const[]){"opname_blacklist", "optype_blacklist", "opname_range", NULL};
         *key; key++)
        if (!is_op_level && count_at(entry, *key) > 0)
            return dv_config_refuse(remarks, "%s needs \"dump_level\": \"op\"", *key);
    const json_t *range;
    JSON_FOR_EACH (range, json_object_get(entry, "opname_range"))
        if (!*text_at(entry, "model_name") || !*text_at(range, "begin") || !*text_at(range, "end"))
            return dv_config_refuse(remarks, "each opname_range needs a begin, an end and a model_name");
    return check_blacklist(entry, "opname_blacklist", remarks) && check_blacklist(entry, "optype_blacklist", remarks);
}

static bool entry_suits_scene(const struct dump_config *config, const json_t *entry, struct config_remarks *remarks)
{
    bool has_model = json_object_get(entry, "model_name"), watches = count_at(entry, "watcher_nodes") > 0;
    if (!config->single_ops && has_model && !*text_at(entry, "model_name"))
        return dv_config_refuse(remarks, "model_name must not be empty; leave it out to take every model");
    if (!config->single_ops && json_object_get(entry, "layer") && count_at(entry, "layer") == 0)
        return dv_config_refuse(remarks, "layer must not be empty; leave it out to take every operator");
    if (config->scene != SCENE_WATCHER)
        return !watches || dv_config_refuse(remarks, "watcher_nodes needs \"dump_scene\": \"watcher\"");
    if (has_model)
        return dv_config_refuse(remarks, "model_name cannot be used in the watcher scene");
    return watches || dv_config_refuse(remarks, "the watcher scene needs watcher_nodes in each item of dump_list");
}

static bool read_entries(struct dump_config *config, const json_t *dump, struct config_remarks *remarks)
{
    config->entries = json_object_get(dump, "dump_list");
    if (config->scene == SCENE_WATCHER && json_array_size(config->entries) == 0)
        return dv_config_refuse(remarks, "the watcher scene needs a dump_list with watcher_nodes");
    json_t *entry;
    JSON_FOR_EACH (entry, config->entries) {
        if (!entry_suits_scene(config, entry, remarks) ||
            !check_narrowing(entry, has_value(dump, "dump_level", "op"), remarks))
            return false;
        json_object_set(config->deciding_entries, text_at(entry, "model_name"), entry);
    }
    JSON_FOR_EACH (entry, config->entries)
        if (dv_deciding_entry(config, text_at(entry, "model_name")) != entry &&
            count_at(entry, "layer") + count_at(entry, "watcher_nodes") > 0)
            dv_config_note(remarks,
                           "the operators named by item %zu of dump_list do not count: as in CANN, the last item "
                           "without a model_name decides, or else the last for the model",
                           entry_index + 1);
    if (config->scene == SCENE_NORMAL && !config->single_ops && json_array_size(config->entries) == 0) {
        dv_config_note(remarks, "nothing is dumped, as in CANN; \"dump_list\": [{}] takes every model");
        config->scene = SCENE_OFF;
    }
    return true;
}

static bool read_root(struct dump_config *config, struct config_remarks *remarks)
{
    json_t *dump = json_object_get(config->root, "dump");
    if (dump && !dv_config_has_form(dump, remarks))
        return false;
    if (json_object_size(dump) == 0) {
        dv_config_note(remarks, "nothing is dumped, since there are no settings under \"dump\"");
        return true;
    }
    if (!read_scene(config, dump, remarks))
        return false;
    narrow_to_scene(config, dump, remarks);
    note_what_needs_a_device(dump, remarks);
    return read_mode(config, dump, remarks) && read_path(config, dump, remarks) &&
           (read_statistics(config, dump, remarks) || is_excused(config, remarks)) &&
           (read_steps(config, dump, remarks) || is_excused(config, remarks)) && read_entries(config, dump, remarks);
}

json_t *dv_config_parse(const char *text, json_error_t *syntax)
{
    if (text && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    /* Numbers stand only in other tools' settings, and may be of any size. */
    return json_loads(text && !*text ? "{}" : text, JSON_DECODE_INT_AS_REAL, syntax);
}

json_t *dv_config_parse_file(const char *path, json_error_t *syntax)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    json_t *root = NULL;
    ssize_t length = file ? getdelim(&text, &(size_t){0}, '\0', file) : -1;
    if (length >= 0 || (file && feof(file))) {
        root = dv_config_parse(length >= 0 ? text : "", syntax);
    } else {
        syntax->line = 0;
        snprintf(syntax->text, sizeof syntax->text, "%m");
    }
    free(text);
    if (file)
        fclose(file);
    return root;
}

bool dv_config_read(struct dump_config *config, json_t *root, const json_error_t *syntax,
                    struct config_remarks *remarks)
{
    if (!root && syntax->line > 0)
        return dv_config_refuse(remarks, "line %d, column %d: %s", syntax->line, syntax->column, syntax->text);
    if (!root)
        return dv_config_refuse(remarks, "%s", syntax->text);
    *config = (struct dump_config){.root = root, .deciding_entries = json_object()};
    if (config->deciding_entries ? read_root(config, remarks) : dv_config_refuse(remarks, "out of memory"))
        return true;
    dv_config_free(config);
    return false;
}

const json_t *dv_deciding_entry(const struct dump_config *config, const char *model)
{
    const json_t *for_all = json_object_get(config->deciding_entries, "");
    return for_all || !model ? for_all : json_object_get(config->deciding_entries, model);
}

void dv_config_free(struct dump_config *config)
{
    json_decref(config->root);
    json_decref(config->deciding_entries);
    *config = (struct dump_config){0};
}
