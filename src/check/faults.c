#include "check/faults.h"

#include "base/numbering.h"
#include "check/site.h"
#include "trace/names.h"

/* One side of a finding, as numbers of texts, counted from 1. */
struct side {
    uint32_t site : 31;
    uint32_t goes_by_operation : 1; /* its site is a whole function */
    uint32_t tensor;                /* 0 if it has no name */
};

struct group_key {
    uint32_t rule_and_doubt, subject;
    int32_t slot;
    uint32_t sites[2], operations[2];
};

struct grouping {
    const struct trace *trace;
    struct numbering texts, keys, ranks_of_groups;
    struct side *sides[2]; /* by row of memory and of cells: in a flood, each access is in many findings */
    struct identity latest;
    uint32_t latest_site;
    char *text;
};

static uint32_t number_text(struct grouping *grouping, const char *text)
{
    return text && *text ? 1 + number_of(&grouping->texts, text, strlen(text)) : 0;
}

static struct side name_side(struct grouping *grouping, struct party party)
{
    struct identity identity = identify(grouping->trace, party);
    identity.op_idx = 0;
    if (!grouping->latest_site || memcmp(&identity, &grouping->latest, sizeof identity) != 0) {
        text_reset(&grouping->text);
        add_common_site(&grouping->text, &identity);
        grouping->latest = identity;
        grouping->latest_site = number_text(grouping, grouping->text);
    }
    return (struct side){grouping->latest_site, !has_own_name(&identity),
                         number_text(grouping, tensor_of(grouping->trace, party))};
}

static struct side side_of(struct grouping *grouping, struct party party)
{
    if (!party.access)
        return party.task == NO_TASK ? (struct side){0} : name_side(grouping, party);
    struct side **sides = &grouping->sides[party.access->is_cell];
    if (!*sides)
        *sides = NEW_ZEROED(struct side, access_table(grouping->trace, party.access)->row_count);
    struct side *side = &(*sides)[access_row(grouping->trace, party.access)];
    if (!side->site)
        *side = name_side(grouping, party);
    return *side;
}

/* A flaw without a task is a fault of its own, unless it has fixed words, as the same one on every rank has. */
static uint32_t subject_of_flaw(struct grouping *grouping, const struct finding *finding, const struct topic *topic)
{
    const struct flaw *flaw = finding->flaw;
    if (second_task(finding) != NO_TASK)
        return number_text(grouping, topic->tensor);
    text_reset(&grouping->text);
    text_printf(&grouping->text, "%p %s", flaw->kind->word ? (const void *)flaw : NULL,
                flaw->kind->headline ? flaw->kind->headline : "");
    return number_text(grouping, grouping->text);
}

static uint32_t group_of(struct grouping *grouping, const struct finding *finding)
{
    const struct trace *trace = grouping->trace;
    struct topic topic = {{finding->first_batch, first_task(finding), finding->first_access},
                          {finding->batch, second_task(finding), finding->second_access}};
    if (finding_flaw(finding))
        topic = finding_topic(trace, finding);
    struct side first = side_of(grouping, topic.first), second = side_of(grouping, topic.second);
    unsigned rule = finding->rule;
    /* Between ranks the lower is first, so the hazard that closes a ring is turned round to match the others. */
    if (finding->first_access && trace->batches[finding->first_batch].rank != trace->batches[finding->batch].rank &&
        (rule == DEPV_RULE_WRITE_AFTER_READ || (rule != DEPV_RULE_READ_BEFORE_WRITE && first.site > second.site))) {
        struct side lesser = second;
        second = first;
        first = lesser;
        topic = (struct topic){topic.second, topic.first};
        rule = turned_round(rule);
    }
    struct group_key key = {rule << 16 | (unsigned)finding->doubt << 8 | finding->needs_barrier,
                            finding_flaw(finding) ? subject_of_flaw(grouping, finding, &topic)
                            : first.tensor        ? first.tensor
                                                  : second.tensor,
                            finding->slot,
                            {first.site, second.site}};
    /* A loop that stays within one instance numbers its rounds by operation. */
    if (first.site && second.site && !finding->needs_barrier &&
        task_func_idx(trace, topic.first.task) != task_func_idx(trace, topic.second.task)) {
        key.operations[0] = first.goes_by_operation ? (uint32_t)task_op_idx(trace, topic.first.task) : 0;
        key.operations[1] = second.goes_by_operation ? (uint32_t)task_op_idx(trace, topic.second.task) : 0;
    }
    return number_of(&grouping->keys, &key, sizeof key);
}

static void add_group(struct groups *groups, size_t first, size_t size, uint32_t rank_count)
{
    arrput(groups->firsts, first);
    arrput(groups->sizes, size);
    arrput(groups->rank_counts, rank_count);
}

static void count_rank(struct grouping *grouping, struct groups *groups, uint32_t group, uint32_t batch)
{
    uint32_t key[] = {group, grouping->trace->batches[batch].rank};
    groups->rank_counts[group] += is_new_key(&grouping->ranks_of_groups, key, sizeof key);
}

struct groups group_findings(const struct trace *trace, const struct finding *findings)
{
    struct groups groups = {NEW_ARRAY(uint32_t, arrlenu(findings)), NULL, NULL, NULL, 0};
    struct grouping grouping = {trace};
    for (size_t i = 0; i < arrlenu(findings); i++) {
        uint32_t group = groups.of_finding[i] = group_of(&grouping, &findings[i]);
        if (group >= arrlenu(groups.sizes))
            add_group(&groups, i, 0, 0);
        groups.sizes[group]++;
        if (trace->job && findings[i].batch != NO_BATCH) {
            count_rank(&grouping, &groups, group, findings[i].first_batch);
            count_rank(&grouping, &groups, group, findings[i].batch);
        }
    }
    numbering_free(&grouping.texts);
    numbering_free(&grouping.keys);
    numbering_free(&grouping.ranks_of_groups);
    mem_free(grouping.sides[0]);
    mem_free(grouping.sides[1]);
    return groups;
}

static int urgency(const struct finding *finding)
{
    return finding->rule == DEPV_RULE_INCOMPLETE_TRACE ? 0 : finding->is_warning ? 2 : 1;
}

/* Each fault in turn gets one more finding until there is no room. */
static uint8_t *deal_room(const struct finding *findings, const struct groups *groups, size_t room)
{
    struct keyed *queue = NULL;
    for (uint32_t group = 0; group < arrlenu(groups->sizes); group++)
        arrput(queue, ((struct keyed){(uint64_t)urgency(&findings[groups->firsts[group]]), group, 0}));
    sort_keyed(queue, arrlenu(queue));
    uint8_t *shares = NEW_ZEROED(uint8_t, arrlenu(queue));
    for (size_t round = 0; round < MOST_LISTED_OF_FAULT && room; round++)
        FOR_EACH (turn, queue)
            if (room && round < groups->sizes[turn->index]) {
                shares[turn->index]++;
                room--;
            }
    arrfree(queue);
    return shares;
}

void thin_flood(const struct trace *trace, struct finding *findings, struct groups *groups)
{
    if (arrlenu(findings) <= FLOOD_SIZE)
        return;
    uint8_t *shares =
        deal_room(findings, groups, GREATER(LEAST_LISTED, (trace->access_rows + trace->edge_rows) / ROWS_PER_LISTED));
    uint32_t *numbers = NEW_ARRAY(uint32_t, arrlenu(groups->sizes));
    size_t *seen = NEW_ZEROED(size_t, arrlenu(groups->sizes));
    struct groups listed = {groups->of_finding, NULL, NULL, NULL, 0};
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(findings); i++) {
        uint32_t group = groups->of_finding[i];
        /* A fault's share is spread evenly, so that it shows all the streams and ranks that need mending. */
        if (!shares[group] || seen[group]++ * shares[group] % groups->sizes[group] >= shares[group])
            continue;
        if (i == groups->firsts[group]) {
            numbers[group] = (uint32_t)arrlenu(listed.sizes);
            add_group(&listed, kept, groups->sizes[group], groups->rank_counts[group]);
        }
        listed.of_finding[kept] = numbers[group];
        findings[kept++] = findings[i];
    }
    arrtruncate(findings, kept);
    listed.unlisted = arrlenu(groups->sizes) - arrlenu(listed.sizes);
    *groups = listed;
}
