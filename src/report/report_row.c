#include "report/report_row.h"

static struct report_cell number_if(bool is_known, int64_t number)
{
    return (struct report_cell){is_known ? NULL : "", number};
}

struct report_row report_row_of(const depv_finding *finding, const char *run)
{
    return (struct report_row){{
        [REPORT_CATEGORY] = {depv_rule_category(finding->rule), 0},
        [REPORT_RULE] = {depv_rule_name(finding->rule), 0},
        [REPORT_SLOT] = number_if(finding->slot != NO_SLOT, finding->slot),
        [REPORT_TENSOR] = {finding->tensor, 0},
        [REPORT_FUNCTION] = {finding->function, 0},
        [REPORT_CELLS] = {finding->cells, 0},
        [REPORT_MESSAGE] = {finding->message, 0},
        [REPORT_LEVEL] = {depv_level_name(finding->level), 0},
        [REPORT_SEQ] = number_if(finding->in_batch, finding->batch),
        [REPORT_FIRST_TASK] = number_if(finding->first.present, finding->first.id),
        [REPORT_SECOND_TASK] = number_if(finding->second.present, finding->second.id),
        [REPORT_FIRST_SEQ] = number_if(finding->first.present, finding->first.batch),
        [REPORT_LAUNCH] = number_if(finding->launch != 0, finding->launch),
        [REPORT_GROUP] = number_if(true, finding->group),
        [REPORT_FIRST_ROW] = {finding->first.trace_row, 0},
        [REPORT_SECOND_ROW] = {finding->second.trace_row, 0},
        [REPORT_RUN] = {run, 0},
        [REPORT_KERNEL] = {finding->kernel, 0},
        [REPORT_FIRST_SOURCE] = {finding->first.source, 0},
        [REPORT_SECOND_SOURCE] = {finding->second.source, 0},
        [REPORT_FIRST_RANK] = number_if(finding->first_place->in_job, finding->first_place->rank),
        [REPORT_SECOND_RANK] = number_if(finding->second_place->in_job, finding->second_place->rank),
        [REPORT_INSTANCES] = number_if(true, (int64_t)finding->group_size),
        [REPORT_FIRST_SITE] = {finding->first_place->site, 0},
        [REPORT_SECOND_SITE] = {finding->second_place->site, 0},
    }};
}
