#include "check/check.h"

#include "base/parallel.h"
#include "check/merge.h"
#include "check/order/low_waits.h"
#include "check/rules/rules.h"
#include "check/suppress.h"
#include "check/weigh.h"
#include "trace/names.h"

struct driver {
    struct outcome outcome;
    struct suppressions *suppressions;
    struct {
        struct found found;
        char gap[CACHE_LINE];
    } workers[MAX_JOBS];
};

static void visit_stretch(void *context, unsigned worker, struct reach *reach, struct timeline timeline,
                          bool is_doubtful)
{
    struct driver *driver = context;
    const struct trace *trace = driver->outcome.trace;
    struct found *found = &driver->workers[worker].found;
    size_t finding = arrlenu(found->findings), flaw = arrlenu(found->flaws);
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        if (rule->check_stretch)
            rule->check_stretch(&(struct stretch_facts){trace, reach->graph, reach, timeline, is_doubtful}, found);
    for (; is_doubtful && finding < arrlenu(found->findings); finding++)
        if (!found->findings[finding].doubt)
            found->findings[finding].doubt = trace->doubts.uncertain_edge;
    for (; is_doubtful && flaw < arrlenu(found->flaws); flaw++)
        if (!found->flaws[flaw].doubt)
            found->flaws[flaw].doubt = trace->doubts.uncertain_edge;
}

static void add_flaws(struct finding **findings, const struct flaw *flaws)
{
    arrsetcap(*findings, arrlenu(*findings) + arrlenu(flaws));
    FOR_EACH (flaw, flaws)
        arrput(*findings, finding_of_flaw(flaw));
}

/* Returns the hazards, and leaves what else was found in the outcome. */
static struct finding *apply_rules(struct driver *driver, bool keeps_edges)
{
    struct outcome *outcome = &driver->outcome;
    struct trace *trace = outcome->trace;
    struct hazard_search search = {.keeps_edges = keeps_edges, .visit_stretch = visit_stretch, .context = driver};
    find_hazards(trace, &search);
    outcome->was_sampled = search.was_sampled;
    struct found *found = &driver->workers[0].found;
    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++)
        if (rule->check_trace)
            rule->check_trace(&(struct trace_facts){trace, search.timeline, &outcome->slots_without_role}, found);
    mem_free(search.timeline.cells);
    mem_free(search.timeline.memory);

    add_flaws(&outcome->findings, trace->flaws);
    for (unsigned worker = 0; worker < trace->jobs; worker++) {
        found = &driver->workers[worker].found;
        arrappend(outcome->findings, found->findings, arrlenu(found->findings));
        arrfree(found->findings);
        add_flaws(&outcome->findings, found->flaws);
    }
    outcome->coverage = (depv_coverage){.batches = arrlenu(trace->batches),
                                        .tasks = search.task_count,
                                        .edges = trace->edge_rows,
                                        .accesses = trace->access_rows};
    return search.findings;
}

/* Gives each finding its slot and level, and moves those that are suppressed to an array of their own. */
static struct finding *weigh_findings(const struct driver *driver, struct finding *findings)
{
    const struct trace *trace = driver->outcome.trace;
    struct finding *suppressed = NULL;
    size_t kept = 0;
    FOR_EACH (finding, findings) {
        weigh_finding(trace, finding);
        if (is_suppressed(driver->suppressions, trace, finding))
            arrput(suppressed, *finding);
        else
            findings[kept++] = *finding;
    }
    arrtruncate(findings, kept);
    return suppressed;
}

static void add_incomplete_warning(struct outcome *outcome, const char *headline, const char *advice)
{
    struct flaw *flaw = NEW_ARRAY(struct flaw, 1);
    *flaw = flaw_saying(DEPV_RULE_INCOMPLETE_TRACE, NO_BATCH, headline, advice);
    arrput(outcome->findings, finding_of_flaw(flaw));
    arrlast(outcome->findings).is_warning = true;
}

static void warn_of_unchecked_tasks(struct outcome *outcome, const struct finding *suppressed)
{
    bool was_said[RULE_COUNT] = {0};
    FOR_EACH (finding, suppressed) {
        const struct rule *rule = &rules[finding->rule];
        if (rule->hides && !was_said[finding->rule])
            add_incomplete_warning(
                outcome, mem_printf("a %s is suppressed, but %s were not checked in full", rule->name, rule->hides),
                "they may have hazards; mend it and check again");
        was_said[finding->rule] = true;
    }
}

static bool accepts(void *context, const struct finding *finding)
{
    const struct driver *driver = context;
    return is_suppressed(driver->suppressions, driver->outcome.trace, finding);
}

static uint32_t acceptance_class(void *context, uint32_t batch, const struct access *access)
{
    const struct driver *driver = context;
    return suppression_class(driver->suppressions, driver->outcome.trace, batch, access);
}

/* The search leaves out the hazards that the fixes of others would mend, and a suppressed one will not be fixed. */
static struct finding *search_behind_suppressed(struct driver *driver)
{
    struct hazard_search search = {.keeps_edges = true, .acceptance = {driver, accepts, acceptance_class}};
    find_hazards(driver->outcome.trace, &search);
    mem_free(search.timeline.cells);
    mem_free(search.timeline.memory);
    struct finding *suppressed = weigh_findings(driver, search.findings);
    arrfree(suppressed);
    driver->outcome.was_sampled = search.was_sampled;
    return search.findings;
}

static uint64_t count_suppressed(const struct trace *trace, struct finding *suppressed)
{
    merge_findings(trace, suppressed, false);
    uint64_t count = arrlenu(suppressed);
    arrfree(suppressed);
    return count;
}

/* Each round takes the faults found so far as suppressed. Tasks without names make a fault of each pair, hence
 * the limits. */
static void add_hidden_faults(struct driver *driver, struct finding **hazards)
{
    enum { MOST_ROUNDS = 100, MOST_FAULTS = 10000 };
    struct outcome *outcome = &driver->outcome;
    bool was_sampled = outcome->was_sampled;
    size_t known = 0, faults = 0;
    for (unsigned round = 0; known < arrlenu(*hazards) && round < MOST_ROUNDS; round++) {
        for (; known < arrlenu(*hazards) && faults <= MOST_FAULTS; known++)
            faults += suppress_fault_of(&driver->suppressions, outcome->trace, &(*hazards)[known]);
        if (known < arrlenu(*hazards))
            break;
        struct finding *hidden = search_behind_suppressed(driver);
        arrappend(*hazards, hidden, arrlenu(hidden));
        arrfree(hidden);
    }
    outcome->was_sampled |= was_sampled || known < arrlenu(*hazards);
}

static void settle_findings(struct driver *driver, struct finding *hazards, struct check_mode mode)
{
    struct outcome *outcome = &driver->outcome;
    struct trace *trace = outcome->trace;
    trace_load_names(trace);
    struct finding *suppressed = weigh_findings(driver, outcome->findings);
    warn_of_unchecked_tasks(outcome, suppressed);
    outcome->coverage.suppressed = count_suppressed(trace, suppressed);
    suppressed = weigh_findings(driver, hazards);
    if (suppressed) {
        outcome->coverage.suppressed += count_suppressed(trace, suppressed);
        bool were_all_suppressed = !arrlenu(hazards);
        arrfree(hazards);
        hazards = search_behind_suppressed(driver);
        if (outcome->was_sampled && !arrlenu(hazards))
            add_incomplete_warning(outcome, "so many hazards are suppressed that not all others were looked for",
                                   "some may be hidden behind them; mend the commonest fault and check again");
        if (were_all_suppressed && arrlenu(hazards))
            arrput(outcome->notes, "these hazards were hidden behind suppressed ones; a report that is to serve as a "
                                   "baseline lists them too if it is made with --exhaustive");
    }
    if (mode.is_exhaustive)
        add_hidden_faults(driver, &hazards);
    if (hazards) {
        arrappend(hazards, outcome->findings, arrlenu(outcome->findings));
        arrfree(outcome->findings);
        outcome->findings = hazards;
    }

    table_sort(&trace->exclusions, arrlenu(trace->batches)); /* for advice on locks */
    merge_findings(trace, outcome->findings, mode.is_exhaustive);
    FOR_EACH (finding, outcome->findings)
        ++*(finding->is_warning ? &outcome->coverage.warnings : &outcome->coverage.errors);
    outcome->groups = group_findings(trace, outcome->findings);
    if (mode.thins_floods && !mode.is_exhaustive)
        thin_flood(trace, outcome->findings, &outcome->groups);
}

struct outcome check_trace(struct trace *trace, const depv_check_options *options, struct check_mode mode)
{
    struct driver *driver = NEW_ZEROED(struct driver, 1);
    struct outcome *outcome = &driver->outcome;
    driver->suppressions = read_suppressions(options->suppress);
    outcome->trace = trace;
    outcome->low_waits = trace->signal_uses.row_count ? low_waits_new(trace) : NULL;

    struct finding *hazards =
        apply_rules(driver, mode.keeps_edges || mode.is_exhaustive || driver->suppressions || outcome->low_waits);
    if (arrlenu(hazards) || arrlenu(outcome->findings))
        settle_findings(driver, hazards, mode);
    arrappend(outcome->notes, trace->notes, arrlenu(trace->notes));
    note_unused_suppressions(driver->suppressions, &outcome->notes);
    return *outcome;
}
