#include "picking.h"

#include "progress.h"
#include "report/describe.h"
#include "report/safe_text.h"
#include "trace/names.h"

#include <inttypes.h>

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

static uint32_t pick_rank(const struct command *command, const struct trace *trace, struct pick pick)
{
    if (!pick.rank)
        return trace->batches[0].rank;
    if (!trace->job)
        fail("--rank is for a job of many ranks, and %s is a run by itself", trace->run_dir);
    uint32_t rank = (uint32_t)parse_number(command, "--rank", pick.rank, UINT32_MAX);
    if (rank >= arrlenu(trace->ranks))
        fail("there is no rank %u; ranks count from 0, and the job has %zu", rank, arrlenu(trace->ranks));
    return rank;
}

struct batch_range pick_batches(const struct command *command, const struct trace *trace, struct pick pick)
{
    if (!arrlenu(trace->batches))
        fail("%s has no tasks", trace->job ? trace->job : trace->run_dir);
    uint32_t rank = pick_rank(command, trace, pick);
    uint32_t launch = pick.launch ? (uint32_t)parse_number(command, "--launch", pick.launch, UINT32_MAX) : 1;
    if (launch < 1 || launch > trace->launch_count)
        fail("there is no launch %u; launches count from 1, and the trace has %zu", launch, trace->launch_count);
    struct batch_range all = {0};
    FOR_EACH (batch, trace->batches)
        if (batch->rank == rank && batch->launch == launch - 1) {
            all.first = all.end ? all.first : (size_t)(batch - trace->batches);
            all.end = (size_t)(batch - trace->batches) + 1;
        }
    if (!all.end)
        fail("rank %u has no tasks, or its trace is missing", rank);
    if (!pick.batch)
        return all;
    uint32_t seq = (uint32_t)parse_number(command, "--batch", pick.batch, UINT32_MAX);
    uint32_t batch = find_batch(trace, rank, launch - 1, seq);
    if (batch == NO_BATCH)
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
        text_printf(&where, "any batch%s",
                    trace->job                ? " of this rank"
                    : trace->launch_count > 1 ? " of this launch"
                                              : "");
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
    if (!pick.rank && trace->job)
        print_line(stderr, "note: this is rank %u of a job of %zu; --rank N picks another", trace->batches[0].rank,
                   arrlenu(trace->ranks));
    if (range.end - range.first > 1)
        print_line(stderr,
                   "note: this is batch %u, and ids restart in each of the %zu batches; --batch N picks another",
                   trace->batches[batch].seq, range.end - range.first);
}
