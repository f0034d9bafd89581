#include "ops/dump/paths.h"

#include "format/folders.h"
#include "ops/dump/session.h"
#include "record/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { IDS_BYTES = 64, FFTS_PLUS_TASK = 4 };

/* A name as one part of a file name, cut off at the longest that there can be. */
static const char *harmless(const char *name, char part[NAME_MAX + 1])
{
    snprintf(part, NAME_MAX + 1, "%s", *or_empty(name) ? name : "_");
    for (char *at = part; *at; at++)
        if ((unsigned char)*at <= ' ' || strchr("./\\\x7F", *at))
            *at = '_';
    return part;
}

static int make_step_folder(const struct execution *execution, char folder[PATH_MAX])
{
    const depv_op *op = execution->op;
    char model[NAME_MAX + IDS_BYTES] = "", part[NAME_MAX + 1];
    if (op->model)
        sprintf(model, "/%s/%" PRIu32 "/%" PRIu64, harmless(op->model->name, part), op->model->id, execution->step);
    int length = snprintf(folder, PATH_MAX, "%s/%" PRIu32 "%s", execution->session->folder, op->ids.device, model);
    return length < PATH_MAX ? dv_make_folders(folder) : ENAMETOOLONG;
}

int dv_tensor_path(const struct execution *execution, const char *name, struct position position,
                   struct tensor_path *path)
{
    const depv_device_ids *ids = &execution->op->ids;
    char subtask[IDS_BYTES] = "", ending[IDS_BYTES], type_part[NAME_MAX + 1], name_part[NAME_MAX + 1];
    if (ids->context || ids->thread)
        sprintf(subtask, ".%d.%" PRIu32 ".%" PRIu32 ".%" PRIu32, FFTS_PLUS_TASK, ids->context, ids->thread,
                ids->device);
    sprintf(ending, ".%s.%" PRIu64 ".npy", dv_io_words[position.io], position.index);
    int length = snprintf(path->name, sizeof path->name, "%s.%s.%" PRIu32 ".%" PRIu32 ".%" PRIu64 "%s%s",
                          harmless(execution->op->type, type_part), harmless(name, name_part), ids->task, ids->stream,
                          execution->time, subtask, ending);
    /* The time alone tells executions apart, and the list of dumped files keeps the name. */
    if (length > NAME_MAX)
        sprintf(path->name, "%" PRIu64 "%s", execution->time, ending);
    return make_step_folder(execution, path->folder);
}
