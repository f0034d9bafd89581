/* The "dump" object of an acl.json, checked and made ready for use. */
#ifndef DEPVERIFY_OPS_CONFIG_H
#define DEPVERIFY_OPS_CONFIG_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_LIST_ITEMS = 100, CONFIG_ERROR_BYTES = 512 };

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
    struct {
        uint64_t first, last;
    } steps[MAX_LIST_ITEMS];
    const json_t *entries; /* dump_list, known to be well formed; may be NULL */
    json_t *root;          /* owns `path` and `entries` */
};

#define CONFIG_JSON_FLAGS JSON_REJECT_DUPLICATES

/* Takes what one of jansson's loaders or builders gave: `root`, or NULL and `syntax`.
 * On failure there is nothing to free, and `error` names the line or the key, and the cause. */
bool dv_config_read(struct dump_config *config, json_t *root, const json_error_t *syntax,
                    char error[CONFIG_ERROR_BYTES]);
void dv_config_free(struct dump_config *config);

#endif
