/* An input is read as an acl.json, as a dump_step, and as a tensor's reference or position. */
#include "ops/describe/position.h"
#include "ops/dump/config.h"
#include "ops/dump/selection.h"

#include <stdlib.h>
#include <string.h>

static void use(const struct dump_config *config)
{
    const depv_model model = {.name = "m"};
    const depv_op ops[] = {{.name = "a", .type = "T", .model = &model}, {.name = "b", .type = "T"}};
    struct open_ranges ranges;
    if (!dv_ranges_init(&ranges, config))
        abort();
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        dv_selects_op(config, &ops[i], ops[i].model ? &ranges : NULL);
        dv_watches_op(config, ops[i].name);
        dv_blacklists(config, &ops[i], (struct position){IO_INPUT, 0});
    }
    free(ranges.open);
    for (size_t i = 0; i < config->step_count; i++)
        if (!dv_selects_step(config, config->steps[i].last))
            abort();
}

static void read_config(json_t *root, const json_error_t *syntax)
{
    struct dump_config config;
    struct config_remarks remarks = {0};
    if (dv_config_read(&config, root, syntax, &remarks)) {
        use(&config);
        dv_config_free(&config);
    } else if (!*remarks.error) {
        abort();
    }
    json_decref(remarks.notes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_error_t syntax;
    char *text = strndup((const char *)data, size);
    read_config(dv_config_parse(text, &syntax), &syntax);
    read_config(json_pack_ex(&syntax, 0, "{s{ssss}}", "dump", "dump_path", "d", "dump_step", text), &syntax);

    struct position position;
    size_t name_length;
    dv_parse_position(text, &position);
    if (dv_parse_reference(text, &name_length, &position) && (text[name_length] != ':' || position.io > IO_OUTPUT))
        abort();
    free(text);
    return 0;
}
