#include "ops/dump/selection.h"

#include <stdlib.h>
#include <string.h>

static bool says(const json_t *string, const char *text)
{
    return text && json_is_string(string) && strcmp(json_string_value(string), text) == 0;
}

static bool lists(const json_t *entry, const char *key, const char *name)
{
    const json_t *names = json_object_get(entry, key), *item;
    JSON_FOR_EACH (item, names)
        if (says(item, name))
            return true;
    return false;
}

static bool applies_to(const json_t *entry, const depv_model *model)
{
    const json_t *name = json_object_get(entry, "model_name");
    return json_string_length(name) == 0 ||
           (model && (says(name, model->name) || says(name, model->om_name) || says(name, model->graph_name)));
}

bool dv_ranges_init(struct open_ranges *ranges, const struct dump_config *config)
{
    const json_t *entry;
    ranges->count = 0;
    JSON_FOR_EACH (entry, config->entries)
        ranges->count += count_at(entry, "opname_range");
    ranges->open = calloc(ranges->count + 1, sizeof *ranges->open);
    return ranges->open != NULL;
}

bool dv_selects_step(const struct dump_config *config, uint64_t step)
{
    for (size_t i = 0; i < config->step_count; i++)
        if (config->steps[i].first <= step && step <= config->steps[i].last)
            return true;
    return config->step_count == 0;
}

static bool passes_through_ranges(const json_t *entry, const char *name, bool *open)
{
    const json_t *range;
    bool inside = false;
    JSON_FOR_EACH (range, json_object_get(entry, "opname_range")) {
        *open |= says(json_object_get(range, "begin"), name);
        inside |= *open;
        *open++ &= !says(json_object_get(range, "end"), name);
    }
    return inside;
}

static bool takes_layer(const json_t *entry, const char *name)
{
    return lists(entry, "layer", name) || count_at(entry, "layer") + count_at(entry, "opname_range") == 0;
}

static const json_t *entry_for(const struct dump_config *config, const depv_model *model)
{
    if (!model)
        return dv_deciding_entry(config, NULL);
    const char *names[] = {model->om_name, model->name, model->graph_name};
    const json_t *entry = NULL;
    for (size_t i = 0; !entry && i < sizeof names / sizeof *names; i++)
        entry = dv_deciding_entry(config, names[i]);
    return entry;
}

bool dv_selects_op(const struct dump_config *config, const depv_op *op, struct open_ranges *ranges)
{
    if (!op->model && config->scene == SCENE_NORMAL && !config->single_ops)
        return false;
    const json_t *entry = entry_for(config, op->model);
    bool selected = entry ? takes_layer(entry, op->name) : !op->model || json_array_size(config->entries) == 0;
    size_t first_range = 0;
    JSON_FOR_EACH (entry, config->entries) {
        if (ranges && applies_to(entry, op->model))
            selected |= passes_through_ranges(entry, op->name, ranges->open + first_range);
        first_range += count_at(entry, "opname_range");
    }
    return selected;
}

static bool blacklist_has(const json_t *blacklist, const char *name, struct position position)
{
    const json_t *item, *text;
    JSON_FOR_EACH (item, blacklist) {
        if (!says(json_object_get(item, "name"), name))
            continue;
        struct position listed;
        JSON_FOR_EACH (text, json_object_get(item, "pos"))
            if (dv_parse_position(json_string_value(text), &listed) && listed.io == position.io &&
                listed.index == position.index)
                return true;
    }
    return false;
}

bool dv_blacklists(const struct dump_config *config, const depv_op *op, struct position position)
{
    const json_t *entry;
    JSON_FOR_EACH (entry, config->entries)
        if (applies_to(entry, op->model) &&
            (blacklist_has(json_object_get(entry, "opname_blacklist"), op->name, position) ||
             blacklist_has(json_object_get(entry, "optype_blacklist"), op->type, position)))
            return true;
    return false;
}

bool dv_watches_op(const struct dump_config *config, const char *name)
{
    return lists(dv_deciding_entry(config, NULL), "watcher_nodes", name);
}
