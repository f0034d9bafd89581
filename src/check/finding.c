#include "check/finding.h"

#include "trace/names.h"

struct finding hazard_between(const struct access *first, const struct access *second, uint32_t first_batch,
                              uint32_t batch, enum doubt doubt)
{
    depv_rule rule = hazard_rule(first, second);
    if (doubt == DOUBT_UNKNOWN_REGION || doubt == DOUBT_TOO_MANY_RUNS)
        rule = DEPV_RULE_UNKNOWN_REGION;
    return (struct finding){.first_access = first,
                            .second_access = second,
                            .first_batch = first_batch,
                            .batch = batch,
                            .slot = access_slot(second),
                            .rule = (uint8_t)rule,
                            .doubt = (uint8_t)doubt};
}

struct finding finding_of_flaw(const struct flaw *flaw)
{
    return (struct finding){.flaw = flaw,
                            .first_batch = flaw->first_batch,
                            .batch = flaw->batch,
                            .slot = flaw->slot,
                            .rule = (uint8_t)flaw->kind->rule,
                            .doubt = flaw->doubt};
}

void add_finding_cells(const struct trace *trace, const struct finding *finding, struct cell_run **cells)
{
    const struct access *second = finding->second_access,
                        *first = finding->first_access ? finding->first_access : second;
    if (!may_have_cells(finding))
        return;
    if (finding->cells)
        arrappend(*cells, finding->cells, arrlenu(finding->cells));
    else if (second->is_cell && !(first->unknown && second->unknown))
        add_shared_cells(trace, first, second, cells);
}

struct topic finding_topic(const struct trace *trace, const struct finding *finding)
{
    const struct flaw *flaw = finding_flaw(finding);
    struct flaw_subject subject = {.first_access = finding->first_access, .second_access = finding->second_access};
    if (flaw && flaw->kind->subject)
        subject = flaw->kind->subject(trace, flaw);
    struct topic topic = {
        {finding->first_batch, first_task(finding), subject.first_access},
        {finding->batch, flaw && flaw->kind->second_is_no_task ? NO_TASK : second_task(finding), subject.second_access},
        subject.tensor,
        subject.function};
    if (!topic.tensor)
        topic.tensor = tensor_of(trace, topic.first);
    if (!topic.tensor)
        topic.tensor = tensor_of(trace, topic.second);
    if (!topic.tensor && finding->slot != NO_SLOT)
        topic.tensor = slot_name(rank_trace(trace, finding->batch), finding->slot);
    if (!topic.tensor)
        topic.tensor = "";
    return topic;
}

const char *finding_function(const struct trace *trace, const struct finding *finding, char made_up[MADE_UP_NAME_SIZE])
{
    struct topic topic = finding_topic(trace, finding);
    struct party party = topic.second.task != NO_TASK ? topic.second : topic.first;
    if (topic.function || party.task == NO_TASK)
        return topic.function ? topic.function : "";
    struct identity identity = identify(trace, party);
    return function_of(&identity, made_up);
}
