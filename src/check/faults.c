#include "check/faults.h"

#include "check/numbering.h"
#include "check/site.h"
#include "trace/names.h"

/* What decides a finding's group. Its texts are shared, so most findings are placed without reading them. */
struct traits {
    int64_t rule_and_doubt, slot;
    const char *tensor, *function;
    const struct flaw *flaw; /* if it has no task */
    struct identity first, second;
};

struct grouping {
    struct numbering by_traits, by_text;
    uint32_t *groups; /* by the traits' number */
    char *text;
};

static struct traits traits_of(const struct trace *trace, const struct finding *finding)
{
    struct topic topic = finding_topic(trace, finding);
    struct traits traits = {finding->rule << 16 | finding->doubt << 8 | finding->needs_barrier,
                            finding->slot,
                            topic.tensor,
                            topic.function,
                            second_task(finding) == NO_TASK ? finding->flaw : NULL,
                            identify(trace, topic.first),
                            identify(trace, topic.second)};
    /* A loop that stays within one instance numbers its rounds by operation. */
    if (topic.first.task == NO_TASK || finding->needs_barrier ||
        task_func_idx(trace, topic.first.task) == task_func_idx(trace, topic.second.task))
        traits.first.op_idx = traits.second.op_idx = 0;
    return traits;
}

static void write_traits(char **text, const struct traits *traits)
{
    text_reset(text);
    text_printf(text, "%lld %lld %s\n%s\n", (long long)traits->rule_and_doubt, (long long)traits->slot, traits->tensor,
                traits->function ? traits->function : "");
    if (traits->flaw && traits->flaw->kind->word)
        text_printf(text, "%p", (const void *)traits->flaw);
    else if (traits->flaw)
        text_add(text, traits->flaw->kind->headline);
    add_common_site(text, &traits->first);
    text_add(text, "\n");
    add_common_site(text, &traits->second);
}

static uint32_t group_of(struct grouping *grouping, const struct traits *traits)
{
    uint32_t number = number_of(&grouping->by_traits, traits, sizeof *traits);
    if (number == arrlenu(grouping->groups)) {
        write_traits(&grouping->text, traits);
        arrput(grouping->groups, number_of(&grouping->by_text, grouping->text, arrlenu(grouping->text)));
    }
    return grouping->groups[number];
}

static void add_group(struct groups *groups, size_t first, size_t size, uint32_t rank_count)
{
    arrput(groups->firsts, first);
    arrput(groups->sizes, size);
    arrput(groups->rank_counts, rank_count);
}

struct groups group_findings(const struct trace *trace, const struct finding *findings)
{
    struct groups groups = {NEW_ARRAY(uint32_t, arrlenu(findings)), NULL, NULL, NULL, 0};
    struct grouping grouping = {0};
    uint32_t *latest_ranks = NULL; /* by group; findings come rank by rank */
    for (size_t i = 0; i < arrlenu(findings); i++) {
        struct traits traits = traits_of(trace, &findings[i]);
        uint32_t group = groups.of_finding[i] = group_of(&grouping, &traits);
        uint32_t rank = findings[i].batch == NO_BATCH ? 0 : trace->batches[findings[i].batch].rank;
        if (group == arrlenu(groups.sizes)) {
            add_group(&groups, i, 0, 1);
            arrput(latest_ranks, rank);
        }
        groups.sizes[group]++;
        groups.rank_counts[group] += rank != latest_ranks[group];
        latest_ranks[group] = rank;
    }
    numbering_free(&grouping.by_traits);
    numbering_free(&grouping.by_text);
    arrfree(grouping.groups);
    arrfree(latest_ranks);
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
    struct groups listed = {groups->of_finding, NULL, NULL, NULL, 0};
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(findings); i++) {
        uint32_t group = groups->of_finding[i];
        if (!shares[group])
            continue;
        shares[group]--;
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
