#include "picking.h"

#include "load/runs.h"
#include "progress.h"
#include "report/describe.h"
#include "report/safe_text.h"
#include "trace/names.h"

#include <inttypes.h>

const char *pick_run(const char *path)
{
    const char **runs = find_runs(path);
    if (arrlenu(runs) > 1)
        fail("%s holds %zu runs; name one, such as %s", path, arrlenu(runs), runs[0]);
    return runs ? runs[0] : path;
}

int64_t parse_task(const struct command *command, const struct trace *trace, const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return (int64_t)parse_number(command, "a task id", text, MAX_TASK_ID);
    uint64_t func = parse_number(command, "a task's funcIdx", mem_printf("%.*s", (int)(colon - text), text),
                                 task_func_idx(trace, MAX_TASK_ID));
    return (int64_t)(func << trace->op_bits |
                     parse_number(command, "a task's opIdx", colon + 1, task_op_idx(trace, MAX_TASK_ID)));
}

static size_t first_batch_from(const struct trace *trace, uint64_t key)
{
    return lower_bound(trace->batch_keys.keys, arrlenu(trace->batches), sizeof key, key);
}

struct batch_range pick_batches(const struct command *command, const struct trace *trace, struct pick pick)
{
    if (!arrlenu(trace->batches))
        fail("%s has no tasks", trace->run_dir);
    uint32_t launch = pick.launch ? (uint32_t)parse_number(command, "--launch", pick.launch, UINT32_MAX) : 1;
    if (launch < 1 || launch > trace->launch_count)
        fail("there is no launch %u; launches count from 1, and the trace has %zu", launch, trace->launch_count);
    struct batch_range all = {first_batch_from(trace, batch_key(launch - 1, 0)),
                              first_batch_from(trace, batch_key(launch, 0))};
    if (!pick.batch)
        return all;
    uint32_t seq = (uint32_t)parse_number(command, "--batch", pick.batch, UINT32_MAX);
    uint32_t batch = key_index_rank(&trace->batch_keys, batch_key(launch - 1, seq));
    if (batch == NO_RANK)
        fail("there is no batch %u; the first is %u and the last is %u", seq, trace->batches[all.first].seq,
             trace->batches[all.end - 1].seq);
    return (struct batch_range){batch, batch + 1};
}

size_t pick_batch_with(struct paths *paths, const struct trace *trace, struct batch_range range, const int64_t *tasks)
{
    bool *exists = NEW_ZEROED(bool, arrlenu(tasks));
    for (size_t batch = range.first; batch < range.end; batch++) {
        paths_place(paths, trace, batch);
        bool has_all = true;
        FOR_EACH (task, tasks) {
            bool has_task = graph_node(&paths->graph, batch, *task) != NO_RANK;
            exists[task - tasks] |= has_task;
            has_all &= has_task;
        }
        if (has_all)
            return batch;
    }
    char *where = NULL;
    if (range.end - range.first == 1)
        add_batch_text(&where, trace, range.first);
    else
        text_add(&where, trace->launch_count > 1 ? "any batch of this launch" : "any batch");
    FOR_EACH (task, tasks)
        if (!exists[task - tasks])
            fail("there is no task %" PRId64 " (%" PRIu64 ":%" PRIu64 ") in %s", *task, task_func_idx(trace, *task),
                 task_op_idx(trace, *task), where);
    fail("each of these tasks exists, but no one batch has them all");
}

void note_defaults(const struct trace *trace, struct pick pick, struct batch_range range, size_t batch)
{
    progress_hide();
    if (!pick.launch && trace->launch_count > 1)
        print_line(stderr, "note: this is launch 1 of %zu; --launch N picks another", trace->launch_count);
    if (range.end - range.first > 1)
        print_line(stderr,
                   "note: this is batch %u, and ids restart in each of the %zu batches; --batch N picks another",
                   trace->batches[batch].seq, range.end - range.first);
}
