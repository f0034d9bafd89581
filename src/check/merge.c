#include "check/merge.h"

#include "check/site.h"

#include <stdlib.h>

struct merging {
    const struct trace *trace;
    bool keeps_sites;
    char *sites[2];
};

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

/* Tells apart tensors that have no name. A range that stands alone is no tensor: a task may have thousands. */
static uint64_t storage_of(const struct trace *trace, struct party party)
{
    struct buffer buffer = buffer_of(trace, party);
    if (buffer.is_known)
        return buffer.shared ? buffer.shared->space : buffer.origin;
    return trace->vocabulary && party.access && party.access->has_view ? access_view(trace, party.access)->base : 0;
}

/* Flaws without a task are told apart by their words, or else by the order in which they were found. */
static int compare_flaws(const struct flaw *a, const struct flaw *b)
{
    ORDER_BY(!!a->kind->word, !!b->kind->word);
    return a->kind->word ? COMPARE(a, b) : strcmp(a->kind->headline, b->kind->headline);
}

static int compare_sites(struct merging *merging, const struct topic topics[2])
{
    for (size_t i = 0; i < 2; i++) {
        struct identity first = identify(merging->trace, topics[i].first);
        struct identity second = identify(merging->trace, topics[i].second);
        text_reset(&merging->sites[i]);
        add_site(&merging->sites[i], merging->trace, topics[i].first, &first);
        add_site(&merging->sites[i], merging->trace, topics[i].second, &second);
    }
    return strcmp(merging->sites[0], merging->sites[1]);
}

/* 0 if they are one finding. They have the same batch and second task. */
static int compare_identities(struct merging *merging, const struct finding *a, const struct finding *b)
{
    ORDER_BY(a->first_batch, b->first_batch);
    ORDER_BY(first_task(a), first_task(b));
    ORDER_BY(a->rule, b->rule);
    ORDER_BY(a->slot, b->slot);
    ORDER_BY(!finding_flaw(a), !finding_flaw(b));
    if (second_task(a) == NO_TASK)
        return compare_flaws(a->flaw, b->flaw);
    const struct trace *trace = merging->trace;
    struct topic left = finding_topic(trace, a), right = finding_topic(trace, b);
    int order = merging->keeps_sites ? compare_sites(merging, (struct topic[]){left, right}) : 0;
    ORDER_BY(order, 0);
    if (*left.tensor || *right.tensor || a->slot != NO_SLOT)
        return strcmp(left.tensor, right.tensor);
    return COMPARE(storage_of(trace, left.second), storage_of(trace, right.second));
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
static int compare_findings(const void *left, const void *right, void *merging)
{
    const struct finding *a = left, *b = right;
    int order = compare_identities(merging, a, b);
    ORDER_BY(order, 0);
    ORDER_BY(a->doubt, b->doubt);
    order = compare_accesses(a->second_access, b->second_access);
    ORDER_BY(order, 0);
    if (!finding_flaw(a))
        return compare_accesses(a->first_access, b->first_access);
    ORDER_BY(a->flaw->line, b->flaw->line);
    return COMPARE(a->flaw, b->flaw);
}

static void absorb(const struct trace *trace, struct finding *kept, const struct finding *other)
{
    kept->needs_barrier |= other->needs_barrier;
    if (!may_have_cells(kept))
        return;
    if (!kept->cells) {
        struct cell_run *own = NULL;
        add_finding_cells(trace, kept, &own);
        kept->cells = own;
    }
    add_finding_cells(trace, other, &kept->cells);
}

void merge_findings(const struct trace *trace, struct finding *findings, bool keeps_sites)
{
    struct merging merging = {trace, keeps_sites};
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
            qsort_r(findings + first, end - first, sizeof *findings, compare_findings, &merging);
        for (size_t i = first; i < end; i++)
            if (i > first && compare_identities(&merging, &findings[kept - 1], &findings[i]) == 0)
                absorb(trace, &findings[kept - 1], &findings[i]);
            else
                findings[kept++] = findings[i];
    }
    arrtruncate(findings, kept);
}
