#include "check/rules/cycle.h"

#include "base/text.h"

#include <inttypes.h>

enum { SHOWN_CYCLE_TASKS = 16 };

bool is_cycle(const struct hang *hang)
{
    FOR_EACH (step, hang->steps)
        if (step->use)
            return false;
    return true;
}

const char *edge_words(const struct hang_step *step)
{
    return step->edge == BY_STREAM  ? "waits its turn behind the next task"
           : step->edge == BY_BATCH ? "waits for an earlier batch"
                                    : "waits for the next task";
}

/* Steps go against the edges. */
static int64_t along_edges(const struct hang *hang, size_t count)
{
    return hang->steps[(arrlenu(hang->steps) - count % arrlenu(hang->steps)) % arrlenu(hang->steps)].task;
}

static void word_cycle(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    const struct hang *hang = flaw->detail;
    size_t count = arrlenu(hang->steps);
    text_add_count(wording->headline, count, "task", "tasks");
    for (size_t i = 0; count && i <= count; i++)
        if (i < SHOWN_CYCLE_TASKS || i + 1 >= count)
            text_printf(wording->advice, "%" PRId64 "%s", along_edges(hang, i), i < count ? " -> " : ": ");
        else if (i == SHOWN_CYCLE_TASKS)
            text_add(wording->advice, "... -> ");
    text_add(wording->advice, "each waits for the one before, so none can start; remove one of these edges");
    FOR_EACH (step, hang->steps)
        arrput(*wording->steps, ((struct flaw_step){{step->batch, step->task, NULL}, edge_words(step)}));
}

void find_cycles(const struct stretch_facts *facts, struct found *found)
{
    static const struct flaw_kind kind = {DEPV_RULE_CYCLE, "the edges form a cycle of ", .word = word_cycle};
    FOR_EACH (hang, facts->graph->hangs) {
        if (facts->is_doubtful || !is_cycle(hang))
            continue;
        struct flaw flaw = flaw_of(&kind, hang->batch);
        flaw.detail = hang;
        if (hang->steps) {
            flaw.first = along_edges(hang, 0);
            flaw.second = along_edges(hang, 1);
        }
        arrput(found->flaws, flaw);
    }
}

static void word_dangling_edge(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    text_printf(wording->headline, "a successor in %s, %" PRId64 ", is no task of the batch", dv_topo_file.name,
                (int64_t)flaw->second);
}

void find_dangling_edges(const struct stretch_facts *facts, struct found *found)
{
    static const struct flaw_kind kind = {
        DEPV_RULE_DANGLING_EDGE,
        .advice = "the runtime stitched an edge to a task that it never made, so the task that was meant may not wait",
        .second_is_no_task = true, .word = word_dangling_edge};
    FOR_EACH (dangling, facts->graph->dangling_edges) {
        struct flaw flaw = flaw_of(&kind, dangling->batch);
        flaw.first = dangling->edge.from;
        flaw.second = dangling->edge.to;
        if (!facts->is_doubtful)
            arrput(found->flaws, flaw);
    }
}
