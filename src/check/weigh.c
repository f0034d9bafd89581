#include "check/weigh.h"

#include "check/rules/rules.h"

static uint8_t doubt_about_batch(const struct trace *trace, const struct finding *finding, uint32_t place)
{
    const struct batch *batch = &trace->batches[place];
    /* More rows only add order, so the rule itself knows best whether a deadlock is proven. */
    if (finding->rule == DEPV_RULE_DEADLOCK)
        return batch->doubt == DOUBT_DUPLICATE_LAUNCH ? batch->doubt : DOUBT_NONE;
    bool lacks_order =
        first_task(finding) != NO_TASK && finding->rule != DEPV_RULE_CYCLE && finding->rule != DEPV_RULE_DANGLING_EDGE;
    return batch->doubt ? batch->doubt : lacks_order ? batch->hazard_doubt : DOUBT_NONE;
}

static uint8_t doubt_about(const struct trace *trace, const struct finding *finding)
{
    if (finding->batch == NO_BATCH || finding->rule == DEPV_RULE_DUPLICATE_LAUNCH ||
        finding->rule == DEPV_RULE_INCOMPLETE_TRACE)
        return DOUBT_NONE;
    uint8_t doubt = doubt_about_batch(trace, finding, finding->batch);
    if (!doubt && finding->first_batch != NO_BATCH)
        doubt = doubt_about_batch(trace, finding, finding->first_batch);
    if (!doubt && finding->rule == DEPV_RULE_UNWRITTEN_READ && trace->batches[finding->batch].has_waited_for_peers)
        return trace->doubts.other_rank;
    if (!doubt && finding->rule == DEPV_RULE_UNWRITTEN_READ && trace->writes_are_missing)
        return DOUBT_MISSING_WRITES;
    bool edges_are_pooled = arrlenu(trace->shared_edges) && arrlenu(trace->batches) > 1;
    return !doubt && finding->rule == DEPV_RULE_CYCLE && edges_are_pooled ? DOUBT_SHARED_EDGES : doubt;
}

void name_slot(const struct trace *trace, struct finding *finding)
{
    if (finding->slot != NO_SLOT || !vocabulary_of(trace)->slot)
        return;
    struct topic topic = finding_topic(trace, finding);
    finding->slot = slot_of(trace, topic.first);
    if (finding->slot == NO_SLOT)
        finding->slot = slot_of(trace, topic.second);
    if (finding->slot != NO_SLOT && finding->first_access && trace->vocabulary->add_cells)
        trace->vocabulary->add_cells(trace, topic.first, topic.second, finding->slot, &finding->cells);
}

void weigh_finding(const struct trace *trace, struct finding *finding)
{
    name_slot(trace, finding);
    if (!finding->doubt)
        finding->doubt = doubt_about(trace, finding);
    finding->is_warning = finding->doubt || rules[finding->rule].level == DEPV_LEVEL_WARNING;
}
