/* The "dump" object of an acl.json, checked and made ready for use. */
#ifndef DEPVERIFY_OPS_CONFIG_H
#define DEPVERIFY_OPS_CONFIG_H

#include "ops/dump/config_form.h"

#include <stdint.h>

enum { MAX_LIST_ITEMS = 100 };

enum dump_scene { SCENE_OFF, SCENE_NORMAL, SCENE_OVERFLOW, SCENE_WATCHER, SCENE_EXCEPTION };
enum dump_mode { MODE_INPUT, MODE_OUTPUT, MODE_ALL };
enum statistic { STAT_MAX, STAT_MIN, STAT_MEAN, STAT_NANS, STAT_NEGATIVE_INFS, STAT_POSITIVE_INFS, STAT_L2_NORM };

struct dump_config {
    enum dump_scene scene;
    enum dump_mode mode;
    const char *path;
    unsigned statistics; /* a bit per enum statistic; 0 dumps the tensors themselves */
    bool single_ops;
    size_t step_count; /* 0 is every step */
    struct step_range {
        uint64_t first, last;
    } steps[MAX_LIST_ITEMS];
    const json_t *entries;    /* dump_list, known to be well formed; may be NULL */
    json_t *deciding_entries; /* the last of them for each model_name, or for "" */
    json_t *root;             /* owns `entries` */
};

/* The JSON of an acl.json, or NULL and `syntax`. */
json_t *dv_config_parse(const char *text, json_error_t *syntax);
json_t *dv_config_parse_file(const char *path, json_error_t *syntax);

/* Takes over what those or one of jansson's builders gave. On failure there is no configuration to free. */
bool dv_config_read(struct dump_config *config, json_t *root, const json_error_t *syntax,
                    struct config_remarks *remarks);

/* The one item of dump_list whose layer and watcher_nodes hold for a model of that name, or NULL. */
const json_t *dv_deciding_entry(const struct dump_config *config, const char *model);

void dv_config_free(struct dump_config *config);

#endif
