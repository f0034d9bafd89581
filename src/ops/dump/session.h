/* Which configuration each model runs under. For any thread. */
#ifndef DEPVERIFY_OPS_SESSION_H
#define DEPVERIFY_OPS_SESSION_H

#include "ops/dump/config.h"
#include "ops/dump/execution.h"

#include <stdatomic.h>

/* A configuration in use. It lasts while it is the current one, a model was loaded under it, or an operator runs. */
struct session {
    struct dump_config config;
    char *folder;                       /* dump_path/<time of configuration>, absolute */
    json_t *unseen_models, *unseen_ops; /* sets of the configuration's names that have not run yet */
    size_t users;
    atomic_bool alerted;
};

/* Makes what dv_config_read takes the current configuration. Returns 0 or an errno value, and says why on stderr. */
int dv_session_configure(json_t *root, const json_error_t *syntax, const char *source);
void dv_session_stop(void);
void dv_session_set_device(struct device replacement);

int dv_session_load_model(uint32_t id);
void dv_session_unload_model(uint32_t id);
void dv_session_end_graph(uint32_t id);

/* Given `execution->op`, sets session, device, step and selected. If the step is not to be dumped, returns false;
 * otherwise dv_session_leave must follow. */
bool dv_session_enter(struct execution *execution);
void dv_session_leave(struct session *session);

#endif
