/* Every file that a command writes is planned here before the work starts, so that none replaces an input or another
 * output, a bad path is refused at once, and nothing from an earlier command can be taken for this one's. */
#ifndef DEPVERIFY_TOOLS_OUTPUTS_H
#define DEPVERIFY_TOOLS_OUTPUTS_H

#include "load/load.h"
#include "report/output.h"

struct planned_output {
    struct output *output;
    bool is_default; /* nobody asked for it, so the work goes on if it cannot be written */
    /* For output_write, to replace the old file until the new one is ready. If NULL, the old one is removed. */
    void (*write_interim)(struct output *output, void *context);
    void *context;
    bool is_claimed;
};

/* Starts out zeroed. The lists are stb_ds arrays. */
struct plan {
    const char **inputs;
    struct planned_output *outputs;
    struct subject *subjects;
};

/* Finds the subjects at `paths`, and takes their files as inputs. */
void plan_traces(struct plan *plan, const char *const *paths, size_t count);
struct output *plan_output(struct plan *plan, const char *path);
/* A file of that name in the subject's first run directory. In those of its other ranks, an old one is removed. */
struct output *plan_default_output(struct plan *plan, const struct subject *subject, const char *name);

/* Fails, with nothing touched, if an output would replace an input or another output, or cannot be written. Otherwise
 * it does away with the old files. It may be called again when more has been planned. */
void claim_outputs(struct plan *plan);

#endif
