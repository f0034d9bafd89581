#include "ops/dump/selection.h"

#include <stdlib.h>
#include <string.h>

#define FOR_EACH(item, array) \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

static bool says(const json_t *string, const char *text)
{
    return text && json_is_string(string) && strcmp(json_string_value(string), text) == 0;
}

static bool lists(const json_t *entry, const char *key, const char *name)
{
    const json_t *names = json_object_get(entry, key), *item;
    FOR_EACH (item, names)
        if (says(item, name))
            return true;
    return false;
}

static size_t size_of(const json_t *entry, const char *key)
{
    return json_array_size(json_object_get(entry, key));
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
    FOR_EACH (entry, config->entries)
        ranges->count += size_of(entry, "opname_range");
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
    FOR_EACH (range, json_object_get(entry, "opname_range")) {
        *open |= says(json_object_get(range, "begin"), name);
        inside |= *open;
        *open++ &= !says(json_object_get(range, "end"), name);
    }
    return inside;
}

static bool takes_layer(const json_t *entry, const char *name)
{
    return lists(entry, "layer", name) || size_of(entry, "layer") + size_of(entry, "opname_range") == 0;
}

bool dv_selects_op(const struct dump_config *config, const depv_op *op, struct open_ranges *ranges)
{
    if (!op->model && config->scene == SCENE_NORMAL && !config->single_ops)
        return false;
    bool any_applies = false, selected = false;
    size_t first_range = 0;
    const json_t *entry;
    FOR_EACH (entry, config->entries) {
        if (applies_to(entry, op->model)) {
            any_applies = true;
            selected |= takes_layer(entry, op->name);
            selected |= ranges && passes_through_ranges(entry, op->name, ranges->open + first_range);
        }
        first_range += size_of(entry, "opname_range");
    }
    return selected || json_array_size(config->entries) == 0 || (!op->model && !any_applies);
}

static bool blacklist_has(const json_t *blacklist, const char *name, struct position position)
{
    const json_t *item, *text;
    FOR_EACH (item, blacklist) {
        if (!says(json_object_get(item, "name"), name))
            continue;
        if (size_of(item, "pos") == 0)
            return true;
        struct position listed;
        FOR_EACH (text, json_object_get(item, "pos"))
            if (dv_parse_position(json_string_value(text), &listed) && listed.io == position.io &&
                listed.index == position.index)
                return true;
    }
    return false;
}

bool dv_blacklists(const struct dump_config *config, const depv_op *op, struct position position)
{
    const json_t *entry;
    FOR_EACH (entry, config->entries)
        if (applies_to(entry, op->model) &&
            (blacklist_has(json_object_get(entry, "opname_blacklist"), op->name, position) ||
             blacklist_has(json_object_get(entry, "optype_blacklist"), op->type, position)))
            return true;
    return false;
}

bool dv_watches_op(const struct dump_config *config, const depv_op *op)
{
    const json_t *entry;
    FOR_EACH (entry, config->entries)
        if (lists(entry, "watcher_nodes", op->name))
            return true;
    return false;
}

bool dv_rechecks(const struct dump_config *config, const char *watched, const depv_op *op)
{
    const json_t *entry;
    FOR_EACH (entry, config->entries)
        if (lists(entry, "watcher_nodes", watched) && takes_layer(entry, op->name))
            return true;
    return false;
}
