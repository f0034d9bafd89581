#include "report/advice.h"

#include "report/describe.h"

#include <inttypes.h>

#define IF_IT_IS_SAFE "if it is safe, paste its report row into a file for --suppress FILE"

static bool reuses_memory(const struct trace *trace, const struct finding *finding, const depv_finding *described)
{
    return *described->first.memory && *described->second.memory &&
           access_view(trace, finding->first_access)->range_id != access_view(trace, finding->second_access)->range_id;
}

static void add_consequence(char **text, const struct trace *trace, const struct finding *finding,
                            const depv_finding *described)
{
    static const char *const consequences[] = {
        [DEPV_RULE_READ_BEFORE_WRITE] = "nothing orders them, so the read can see stale data",
        [DEPV_RULE_WRITE_AFTER_READ] = "nothing orders them, so the data can be overwritten before it is read",
        [DEPV_RULE_WRITE_AFTER_WRITE] = "nothing orders them, so either write can be the one that lasts",
        [DEPV_RULE_UNKNOWN_REGION] = "nothing orders them"};
    const depv_finding_task *first = &described->first;
    if (reuses_memory(trace, finding, described))
        text_printf(text, "%s reuses %s's memory while %s is still being %s", described->second.memory, first->memory,
                    first->memory, first->action);
    else
        text_add(text, consequences[finding->rule]);
}

static void add_fix(char **text, const struct finding *finding, const depv_finding *described)
{
    const depv_finding_task *first = &described->first, *second = &described->second;
    if (finding->first_batch != finding->batch) {
        text_printf(text, "; batch %u must finish before batch %u starts, so this loop cannot run in parallel",
                    first->batch, second->batch);
    } else if (finding->needs_barrier) {
        text_printf(text,
                    "; over 1,000 pairs are unordered here, so put a barrier between the two groups in place of "
                    "edges such as %" PRId64 " -> %" PRId64,
                    first->id, second->id);
    } else if (first->on_stream && second->on_stream && first->stream != second->stream) {
        text_add(text, "; record an event on ");
        add_stream_text(text, first->stream);
        text_printf(text, " after %s and wait for it on ", first->name);
        add_stream_text(text, second->stream);
        text_printf(text, " before %s", second->name);
    } else {
        text_printf(text, "; add the edge %" PRId64 " -> %" PRId64, first->id, second->id);
    }
}

static void add_atomic_options(char **text, const struct trace *trace, const struct finding *finding)
{
    text_add(text, "; PyPTO logs atomic adds as plain writes, so if these are atomic adds pass --atomic ");
    if (finding->slot != NO_SLOT)
        text_printf(text, "%d", finding->slot);
    else
        text_printf(text, "0x%" PRIx64, access_allocation(trace, finding->second_access).begin);
    text_add(text, " and if the kernel has none pass --atomic none");
}

static const char *reason_for(enum doubt doubt)
{
    switch (doubt) {
    case DOUBT_NOT_CLOSED:
        return "the trace ends within this batch, so rows may be missing: run the program to its end";
    case DOUBT_DROPPED_ROWS:
        return "the trace has lost rows, which may have settled it: check a whole trace";
    case DOUBT_MISSING_WRITES:
        return "the trace has lost rows, and the write may be among them: check a whole trace";
    case DOUBT_MIXED_LAUNCHES:
        return "rows of several launches are mixed: check the files as they were written";
    case DOUBT_SHARED_EDGES:
        return "its edges may belong to different batches: add the seqNo column";
    case DOUBT_DUPLICATE_LAUNCH:
        return "two launches of this batch share an id: give each its own";
    case DOUBT_SIGNALS:
        return "this batch has AI CPU tasks, whose signals the trace lacks: " IF_IT_IS_SAFE;
    case DOUBT_WRAP:
        return "a wrap mate is ordered, and the trace does not say which member made the access: " IF_IT_IS_SAFE;
    case DOUBT_CELLS_ONLY:
        return "cell rows alone can mislead, and this trace has no memory rows: " IF_IT_IS_SAFE;
    case DOUBT_UNKNOWN_REGION:
        return "one region was not known when it was recorded: record it once it is or, " IF_IT_IS_SAFE;
    case DOUBT_TOO_MANY_RUNS:
        return "their layouts differ and have too many runs to compare: " IF_IT_IS_SAFE;
    case DOUBT_COSTLY_ORDER:
        return "whether signals order them is too costly to decide";
    case FIRST_SOURCE_DOUBT:
    case DOUBT_NONE:
    case DOUBT_MAYBE_ATOMIC:
        break;
    }
    return NULL;
}

void add_advice(char **text, const struct trace *trace, const struct finding *finding, const depv_finding *described)
{
    if (finding_remark(finding)) {
        text_add(text, finding->remark->advice);
    } else if (!finding->first_access) {
        text_add(text, "no earlier task wrote there, so it reads leftovers; write the data first or, if it comes from "
                       "outside, give the slot the role INPUT");
    } else {
        add_consequence(text, trace, finding, described);
        add_fix(text, finding, described);
    }
    if (finding->doubt == DOUBT_MAYBE_ATOMIC)
        add_atomic_options(text, trace, finding);
    else if (finding->doubt)
        text_printf(text, "; only a warning because %s", reason_for(finding->doubt));
}
