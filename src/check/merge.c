#include "check/merge.h"

#include "trace/names.h"

#include <stdlib.h>

static uint64_t by_second_task(const void *finding, const void *context)
{
    (void)context;
    int64_t task = second_task(finding);
    return task == NO_TASK ? 0 : (uint64_t)task + 1;
}

static uint64_t by_batch(const void *finding, const void *context)
{
    (void)context;
    return ((const struct finding *)finding)->batch;
}

#define ORDER_BY(a, b)            \
    do {                          \
        if ((a) != (b))           \
            return COMPARE(a, b); \
    } while (0)

/* 0 if they are one finding. They have the same batch and second task. */
static int compare_identities(const struct trace *trace, const struct finding *a, const struct finding *b)
{
    ORDER_BY(a->first_batch, b->first_batch);
    ORDER_BY(first_task(a), first_task(b));
    ORDER_BY(a->rule, b->rule);
    ORDER_BY(a->slot, b->slot);
    if (second_task(a) == NO_TASK)
        return strcmp(a->remark->headline, b->remark->headline);
    return strcmp(finding_tensor(trace, a), finding_tensor(trace, b));
}

static int compare_accesses(const struct access *a, const struct access *b)
{
    if (!a || !b)
        return COMPARE(!a, !b);
    ORDER_BY(!a->is_cell, !b->is_cell);
    ORDER_BY(a->begin, b->begin);
    ORDER_BY(a->kind, b->kind);
    return COMPARE(a->line, b->line);
}

/* Of several that are one finding, the gravest comes first and is kept. */
static int compare_findings(const void *left, const void *right, void *trace)
{
    const struct finding *a = left, *b = right;
    int order = compare_identities(trace, a, b);
    ORDER_BY(order, 0);
    ORDER_BY(a->doubt, b->doubt);
    order = compare_accesses(a->second_access, b->second_access);
    ORDER_BY(order, 0);
    return finding_remark(a) ? strcmp(a->remark->headline, b->remark->headline)
                             : compare_accesses(a->first_access, b->first_access);
}

static void absorb(struct finding *kept, const struct finding *other)
{
    kept->needs_barrier |= other->needs_barrier;
    if (finding_remark(kept))
        return;
    if (!kept->cells) {
        struct cell_run *own = NULL;
        add_finding_cells(kept, &own);
        kept->cells = own;
    }
    add_finding_cells(other, &kept->cells);
}

void merge_findings(const struct trace *trace, struct finding *findings)
{
    size_t count = arrlenu(findings), kept = 0;
    if (count == 0)
        return;
    sort_records(findings, count, sizeof *findings, by_second_task, NULL);
    sort_records(findings, count, sizeof *findings, by_batch, NULL);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && findings[end].batch == findings[first].batch &&
                              second_task(&findings[end]) == second_task(&findings[first]);)
            end++;
        if (end - first > 1)
            qsort_r(findings + first, end - first, sizeof *findings, compare_findings, (void *)trace);
        for (size_t i = first; i < end; i++)
            if (i > first && compare_identities(trace, &findings[kept - 1], &findings[i]) == 0)
                absorb(&findings[kept - 1], &findings[i]);
            else
                findings[kept++] = findings[i];
    }
    arrtruncate(findings, kept);
}

/* The place in the program that a task comes from. Texts are shared, so their addresses tell them apart. */
struct site {
    int64_t function_key, op_idx, line;
    const char *file;
};

struct group {
    struct group_key {
        int64_t rule_and_doubt, slot;
        const char *subject;
        struct site first, second;
    } key;
    uint32_t number;
    UT_hash_handle hh;
};

static struct site site_of(const struct trace *trace, size_t batch, int64_t task, bool by_operation)
{
    if (task == NO_TASK)
        return (struct site){0};
    const struct task_label *label = task_label(trace, batch, task);
    struct site site = {task_function_key(trace, batch, task), 0, 0, NULL};
    if (label && *label->file) {
        site.file = label->file;
        site.line = label->line;
    } else if (operator_name(trace, batch, task)) {
        site.file = operator_name(trace, batch, task);
    } else if (by_operation) {
        site.op_idx = (int64_t)task_op_idx(trace, task);
    }
    return site;
}

static struct group_key key_of(const struct trace *trace, const struct finding *finding)
{
    int64_t first = first_task(finding), second = second_task(finding);
    /* A loop that stays within one instance numbers its rounds by operation. */
    bool by_operation =
        first != NO_TASK && task_func_idx(trace, first) != task_func_idx(trace, second) && !finding->needs_barrier;
    const char *tensor = finding_tensor(trace, finding);
    return (struct group_key){finding->rule << 16 | finding->doubt << 8 | finding->needs_barrier, finding->slot,
                              second == NO_TASK ? finding->remark->headline
                              : *tensor         ? tensor
                                                : NULL,
                              site_of(trace, finding->first_batch, first, by_operation),
                              site_of(trace, finding->batch, second, by_operation)};
}

struct groups group_findings(const struct trace *trace, const struct finding *findings)
{
    struct groups groups = {NEW_ARRAY(uint32_t, arrlenu(findings)), NULL, NULL};
    struct group *table = NULL, *group = NULL;
    FOR_EACH (finding, findings) {
        struct group_key key = key_of(trace, finding);
        if (!group || memcmp(&group->key, &key, sizeof key) != 0)
            HASH_FIND(hh, table, &key, sizeof key, group);
        if (!group) {
            group = NEW_ZEROED(struct group, 1);
            group->key = key;
            group->number = (uint32_t)arrlenu(groups.sizes);
            HASH_ADD(hh, table, key, sizeof key, group);
            arrput(groups.sizes, 0);
            arrput(groups.firsts, (size_t)(finding - findings));
        }
        groups.of_finding[finding - findings] = group->number;
        groups.sizes[group->number]++;
    }
    return groups;
}
