/* The calls of dump.h. */
#include "depverify/dump.h"

#include "ops/describe/guest.h"
#include "ops/describe/notices.h"
#include "ops/describe/references.h"
#include "ops/dump/output.h"
#include "ops/dump/scenes.h"
#include "ops/dump/session.h"
#include "ops/dump/watcher.h"

#define FROM_CODE "dump configuration"

int depv_dump_configure_file(const char *path)
{
    AS_GUEST();
    json_error_t syntax;
    return path ? dv_session_configure(dv_config_parse_file(path, &syntax), &syntax, path) : EINVAL;
}

int depv_dump_configure_json(const char *text)
{
    AS_GUEST();
    json_error_t syntax;
    return dv_session_configure(dv_config_parse(text, &syntax), &syntax, FROM_CODE);
}

/* A name that cannot be added becomes null, which the configuration then refuses. */
static json_t *array_of(const char *const *names)
{
    json_t *array = names ? json_array() : NULL;
    for (; array && *names; names++) {
        if (json_array_append_new(array, json_string_nocheck(*names)) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    return array || !names ? array : json_null();
}

int depv_dump_configure(const depv_dump_options *options)
{
    AS_GUEST();
    if (!options)
        return EINVAL;
    json_error_t syntax;
    /* clang-format off */
    json_t *root = json_pack_ex(&syntax, 0, "{s{ss* ss* ss* ss* ss ss ss* s[{ss* so* so*}]}}", "dump",
        "dump_path", options->path,
        "dump_mode", options->mode,
        "dump_step", options->steps,
        "dump_data", options->statistics ? "stats" : NULL,
        "dump_op_switch", options->single_ops ? "on" : "off",
        "dump_debug", options->overflow ? "on" : "off",
        "dump_scene", options->watched ? "watcher" : NULL,
        "dump_list",
            "model_name", options->model,
            "layer", array_of(options->layers),
            "watcher_nodes", array_of(options->watched));
    /* clang-format on */
    return dv_session_configure(root, &syntax, FROM_CODE);
}

int depv_dump_stop(void)
{
    AS_GUEST();
    dv_session_stop();
    dv_watcher_forget(NULL);
    return dv_take_dump_error();
}

void depv_dump_set_copy(depv_copy_function *copy, void *context)
{
    AS_GUEST();
    dv_session_set_device((struct device){copy, context});
}

int depv_model_load(const depv_model *model)
{
    AS_GUEST();
    if (!model)
        return EINVAL;
    dv_watcher_forget(model);
    return dv_session_load_model(model->id);
}

void depv_model_unload(const depv_model *model)
{
    AS_GUEST();
    if (!model)
        return;
    dv_session_unload_model(model->id);
    dv_watcher_forget(model);
    dv_forget_model(model->id);
}

void depv_model_end_graph(const depv_model *model)
{
    AS_GUEST();
    if (!model)
        return;
    dv_session_end_graph(model->id);
    dv_watcher_forget(model);
}

depv_dump *(depv_dump_begin)(const depv_op *op)
{
    if (!depv_enabled())
        return NULL;
    AS_GUEST();
    const char *problem = dv_op_problem(op);
    if (!problem)
        return (depv_dump *)dv_execution_begin(op);
    dv_dump_failed(EINVAL, "cannot dump an operator, as %s", problem);
    return NULL;
}

void(depv_dump_end)(depv_dump *dump, int status)
{
    AS_GUEST();
    if (dump)
        dv_execution_end((struct execution *)dump, status);
}

int(depv_run_op)(const depv_op *op, depv_kernel_function *kernel, void *context)
{
    depv_record_op(op);
    depv_dump *dump = depv_dump_begin(op);
    int status = kernel(context);
    depv_dump_end(dump, status);
    return status;
}

uint64_t depv_dump_alerts(void)
{
    return dv_alert_count();
}
