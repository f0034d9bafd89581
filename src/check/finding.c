#include "check/finding.h"

#include "trace/names.h"

#include <stdio.h>

struct finding hazard_between(const struct access *first, const struct access *second, uint32_t first_batch,
                              uint32_t batch, enum doubt doubt)
{
    depv_rule rule = hazard_rule(first, second);
    if (first->unknown || second->unknown)
        doubt = DOUBT_UNKNOWN_REGION;
    if (doubt == DOUBT_UNKNOWN_REGION || doubt == DOUBT_TOO_MANY_RUNS)
        rule = DEPV_RULE_UNKNOWN_REGION;
    return (struct finding){first,         second,         {NULL}, first_batch, batch, access_slot(second),
                            (uint8_t)rule, (uint8_t)doubt, false};
}

void add_finding_cells(const struct finding *finding, struct cell_run **cells)
{
    const struct access *second = finding->second_access,
                        *first = finding->first_access ? finding->first_access : second;
    if (second && finding->cells)
        arrappend(*cells, finding->cells, arrlenu(finding->cells));
    else if (second && second->is_cell && !(first->unknown && second->unknown))
        add_shared_cells(first, second, cells);
}

const char *finding_tensor(const struct trace *trace, const struct finding *finding)
{
    const char *name = slot_name(trace, finding->slot);
    const struct access *accesses[] = {finding->first_access, finding->second_access};
    for (size_t i = 0; i < COUNT_OF(accesses) && !name; i++) {
        const struct named_range *range = accesses[i] ? access_range(trace, accesses[i]) : NULL;
        name = range ? range->name : NULL;
    }
    return name ? name : "";
}

const char *label_of(const struct trace *trace, size_t batch, int64_t task)
{
    const struct task_label *label = task_label(trace, batch, task);
    const char *name = label && *label->text ? label->text : operator_name(trace, batch, task);
    return name ? name : "";
}

static const char *make_up_name(int32_t key, char name[MADE_UP_NAME_SIZE])
{
    if (key == 0)
        return "func0";
    snprintf(name, MADE_UP_NAME_SIZE, "func%d", key);
    return name;
}

const char *function_called(const struct trace *trace, size_t batch, int64_t task, char name[MADE_UP_NAME_SIZE])
{
    int32_t key = task_function_key(trace, batch, task);
    const char *known = function_name(trace, key);
    if (!known)
        known = label_of(trace, batch, task);
    return *known ? known : make_up_name(key, name);
}

const char *finding_function(const struct trace *trace, const struct finding *finding, char name[MADE_UP_NAME_SIZE])
{
    const struct remark *remark = finding_remark(finding);
    if (remark && remark->has_function) {
        const char *known = function_name(trace, remark->function_key);
        return known ? known : make_up_name(remark->function_key, name);
    }
    int64_t task = finding->rule == DEPV_RULE_DANGLING_EDGE ? first_task(finding) : second_task(finding);
    return task == NO_TASK ? "" : function_called(trace, finding->batch, task, name);
}
