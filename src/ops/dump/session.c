#include "ops/dump/session.h"

#include "ops/describe/guest.h"
#include "ops/describe/notices.h"
#include "ops/dump/selection.h"
#include "record/hash.h"
#include "record/system.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#define CONFIG_VARIABLE "DEPVERIFY_DUMP"

struct model {
    UT_hash_handle hh;
    uint32_t id;
    struct session *session; /* NULL if it is not dumped */
    struct open_ranges ranges;
    uint64_t graphs_ended;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct session *current;
static struct model *models;
static struct device device;

static void recover_in_child(void)
{
    if (reset_lock_in_child(&lock)) {
        current = NULL;
        models = NULL;
    }
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, recover_in_child);
}

static char *folder_for(const char *path)
{
    char stamp[sizeof "YYYYMMDDhhmmss"] = "";
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&now, &local));
    char *absolute = dv_path_resolve(path), *folder = absolute ? dv_path_join(absolute, stamp) : NULL;
    free(absolute);
    return folder;
}

static void expect(json_t *names, const json_t *name)
{
    if (json_string_length(name) > 0)
        json_object_set_new(names, json_string_value(name), json_null());
}

static void expect_names(struct session *session)
{
    session->unseen_models = json_object();
    session->unseen_ops = json_object();
    const json_t *entry, *item;
    JSON_FOR_EACH (entry, session->config.entries) {
        expect(session->unseen_models, json_object_get(entry, "model_name"));
        for (const char *const *key = (const char *const[]){"layer", "watcher_nodes", "opname_range", NULL}; *key;
             key++) {
            JSON_FOR_EACH (item, json_object_get(entry, *key)) {
                expect(session->unseen_ops, item);
                expect(session->unseen_ops, json_object_get(item, "begin"));
                expect(session->unseen_ops, json_object_get(item, "end"));
            }
        }
    }
}

static void note_names(struct session *session, const depv_op *op)
{
    json_object_del(session->unseen_ops, or_empty(op->name));
    if (!op->model)
        return;
    json_object_del(session->unseen_models, or_empty(op->model->name));
    json_object_del(session->unseen_models, or_empty(op->model->om_name));
    json_object_del(session->unseen_models, or_empty(op->model->graph_name));
}

static void report_names(json_t *names, const char *kind)
{
    for (void *name = json_object_iter(names); name; name = json_object_iter_next(names, name))
        dv_notice("the dump configuration names the %s \"%s\", which never ran under it", kind,
                  json_object_iter_key(name));
    json_object_clear(names);
}

/* A mistyped name would otherwise look like an operator with nothing to report. */
static void report_unseen(struct session *session)
{
    if (!depv_enabled())
        return;
    report_names(session->unseen_models, "model");
    report_names(session->unseen_ops, "operator");
}

__attribute__((destructor)) static void report_at_exit(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (current)
        report_unseen(current);
    pthread_mutex_unlock(&lock);
}

static struct session *retain(struct session *session)
{
    if (session)
        session->users++;
    return session;
}

static void release(struct session *session)
{
    if (!session || --session->users > 0)
        return;
    report_unseen(session);
    json_decref(session->unseen_models);
    json_decref(session->unseen_ops);
    dv_config_free(&session->config);
    free(session->folder);
    free(session);
}

static bool read_aloud(struct dump_config *config, json_t *root, const json_error_t *syntax, const char *source)
{
    struct config_remarks remarks = {0};
    bool is_read = dv_config_read(config, root, syntax, &remarks);
    const json_t *note;
    if (is_read)
        JSON_FOR_EACH (note, remarks.notes)
            dv_notice("%s: note: %s", source, json_string_value(note));
    else
        dv_notice("%s: %s", source, remarks.error);
    json_decref(remarks.notes);
    return is_read;
}

static int configure(json_t *root, const json_error_t *syntax, const char *source)
{
    struct dump_config config;
    if (!read_aloud(&config, root, syntax, source))
        return EINVAL;

    struct session *session = NULL;
    if (config.scene != SCENE_OFF) {
        char *folder = folder_for(config.path);
        if (!folder || !(session = malloc(sizeof *session))) {
            int cause = errno;
            free(folder);
            dv_config_free(&config);
            dv_dump_failed(cause, "cannot use dump_path");
            return cause;
        }
        *session = (struct session){.config = config, .folder = folder, .users = 1};
        expect_names(session);
    } else {
        dv_config_free(&config);
    }
    pthread_mutex_lock(&lock);
    release(current);
    current = session;
    pthread_mutex_unlock(&lock);
    return 0;
}

static void configure_from_environment(void)
{
    const char *path = secure_getenv(CONFIG_VARIABLE);
    json_error_t syntax;
    if (path && *path && configure(dv_config_parse_file(path, &syntax), &syntax, path) != 0)
        dv_dump_failed(EINVAL, "nothing is dumped, because of " CONFIG_VARIABLE);
}

/* The variable is read before anything else is done, so that a call from the program overrides it. */
static void read_environment_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, configure_from_environment);
}

int dv_session_configure(json_t *root, const json_error_t *syntax, const char *source)
{
    read_environment_once();
    return configure(root, syntax, source);
}

static void lock_state(void)
{
    read_environment_once();
    pthread_mutex_lock(&lock);
}

static void withdraw(struct model *model)
{
    release(model->session);
    free(model->ranges.open);
    *model = (struct model){.hh = model->hh, .id = model->id};
}

void dv_session_stop(void)
{
    lock_state();
    struct model *first = models;
    HASH_CLEAR(hh, models);
    for (struct model *model; (model = first); free(model)) {
        first = model->hh.next;
        withdraw(model);
    }
    release(current);
    current = NULL;
    pthread_mutex_unlock(&lock);
}

void dv_session_set_device(struct device replacement)
{
    lock_state();
    device = replacement;
    pthread_mutex_unlock(&lock);
}

static struct model *find_model(uint32_t id)
{
    struct model *model;
    HASH_FIND(hh, models, &id, sizeof id, model);
    return model;
}

static struct model *add_model(uint32_t id)
{
    struct model *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    model->id = id;
    HASH_ADD(hh, models, id, sizeof id, model);
    if (WAS_ADDED(model))
        return model;
    free(model);
    return NULL;
}

/* NULL if there is no memory. */
static struct model *load_under(uint32_t id, struct session *session)
{
    struct model *model = find_model(id);
    if (!model)
        model = add_model(id);
    if (model)
        withdraw(model);
    if (!model || (session && !dv_ranges_init(&model->ranges, &session->config))) {
        dv_dump_failed(ENOMEM, "cannot load a model");
        return NULL;
    }
    model->session = retain(session);
    return model;
}

int dv_session_load_model(uint32_t id)
{
    lock_state();
    int error = load_under(id, current) ? 0 : ENOMEM;
    pthread_mutex_unlock(&lock);
    return error;
}

void dv_session_unload_model(uint32_t id)
{
    lock_state();
    struct model *model = find_model(id);
    if (current) {
        /* Its id is kept, or its next use would load it again. */
        load_under(id, NULL);
    } else if (model) {
        withdraw(model);
        HASH_DELETE(hh, models, model);
        free(model);
    }
    pthread_mutex_unlock(&lock);
}

/* A runtime that never announces its models has them loaded on first use. */
static struct model *model_in_use(uint32_t id)
{
    struct model *model = find_model(id);
    return model || !current ? model : load_under(id, current);
}

void dv_session_end_graph(uint32_t id)
{
    lock_state();
    struct model *model = model_in_use(id);
    if (model) {
        model->graphs_ended++;
        for (size_t i = 0; i < model->ranges.count; i++)
            model->ranges.open[i] = false;
    }
    pthread_mutex_unlock(&lock);
}

static bool read_counter(struct device from, uint64_t address, uint64_t *value)
{
    *value = 0;
    return address == 0 || from.copy(from.context, value, address, sizeof *value) == 0;
}

static bool read_step(struct execution *execution)
{
    const depv_model *model = execution->op->model;
    uint64_t global_step, loop_per_iter, loop_cond;
    if (!read_counter(execution->device, model->global_step, &global_step) ||
        !read_counter(execution->device, model->loop_per_iter, &loop_per_iter) ||
        !read_counter(execution->device, model->loop_cond, &loop_cond)) {
        dv_dump_failed(EIO, "cannot read the step counters of %s", or_empty(model->name));
        return false;
    }
    execution->step = global_step * (loop_per_iter + 1) + loop_cond;
    return true;
}

bool dv_session_enter(struct execution *execution)
{
    const depv_op *op = execution->op;
    lock_state();
    struct model *model = op->model ? model_in_use(op->model->id) : NULL;
    struct session *session = execution->session = retain(model ? model->session : op->model ? NULL : current);
    if (session) {
        execution->device = device.copy ? device : dv_host;
        execution->step = model ? model->graphs_ended : 0;
        execution->selected = dv_selects_op(&session->config, op, model ? &model->ranges : NULL);
        note_names(session, op);
    }
    pthread_mutex_unlock(&lock);

    if (!session || !op->model)
        return session != NULL;
    if ((!op->model->global_step || read_step(execution)) && dv_selects_step(&session->config, execution->step))
        return true;
    dv_session_leave(session);
    return false;
}

void dv_session_leave(struct session *session)
{
    pthread_mutex_lock(&lock);
    release(session);
    pthread_mutex_unlock(&lock);
}
