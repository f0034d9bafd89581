#include "check/order/reach.h"
#include "check/regions/footprints.h"
#include "check/stretches.h"
#include "check/weigh.h"
#include "report/explain.h"
#include "report/safe_text.h"

#include <inttypes.h>
#include <stdlib.h>

/* What two tasks share of one slot or allocation, in one way. */
struct sharing {
    struct finding sample;
    uint64_t place;
    size_t pair_count;
};

static bool is_of_pair(const struct trace *trace, struct party party, const void *pair)
{
    (void)trace;
    const struct party *both = pair;
    return (party.batch == both[0].batch && party.task == both[0].task) ||
           (party.batch == both[1].batch && party.task == both[1].task);
}

void check_pair(struct explainer *explainer, struct party a, struct party b)
{
    check_only(explainer, is_of_pair, (struct party[]){a, b});
}

static void print_wait(struct explainer *explainer, const struct hop *hop)
{
    char *text = NULL;
    add_sync_name(&text, explainer->trace, hop->use->object, hop_kind(&explainer->paths, hop));
    if (hop->use->operation == SIGNAL_WAIT)
        text_printf(&text, ", waited for until it reaches %" PRIu64, hop->use->value);
    print_line(explainer->console.file, "  %-11s through %s%s", "", text,
               hop->is_one_of_several ? "; other tasks could meet this wait, and are ordered likewise" : "");
    arrfree(text);
}

static void print_path(struct explainer *explainer, struct party from, const struct hop *path)
{
    const struct graph *graph = &explainer->paths.graph;
    size_t length = arrlenu(path), shown = LESSER(length, explainer->most_lines), head = shown / 2;
    print_party(explainer, "from", from);
    for (size_t i = 0; i < length; i++) {
        if (i == head && shown < length) {
            print_line(explainer->console.file, LEFT_OUT, length - shown);
            i += length - shown;
        }
        print_party(explainer, mem_printf("-> %s", hop_kind(&explainer->paths, &path[i])),
                    (struct party){graph_batch(graph, path[i].node), graph_task(graph, path[i].node), NULL});
        if (path[i].use)
            print_wait(explainer, &path[i]);
    }
}

static int compare_sharings(const struct sharing *a, const struct sharing *b)
{
    const struct finding *left = &a->sample, *right = &b->sample;
    const uint64_t keys[][2] = {{!left->first_access->is_cell, !right->first_access->is_cell},
                                {a->place, b->place},
                                {left->first_access->kind, right->first_access->kind},
                                {left->second_access->kind, right->second_access->kind},
                                {left->doubt, right->doubt}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

static int by_sharing_then_address(const void *left, const void *right)
{
    const struct sharing *a = left, *b = right;
    int order = compare_sharings(a, b);
    order = order ? order : COMPARE(a->sample.first_access->begin, b->sample.first_access->begin);
    return order ? order : COMPARE(a->sample.second_access->begin, b->sample.second_access->begin);
}

static struct footprints footprints_of(const struct trace *trace, struct party task)
{
    struct key_index tasks = {.low_bits = trace->op_bits};
    key_index_add(&tasks, (uint64_t)task.task);
    key_index_seal(&tasks);
    struct footprints footprints = {0};
    index_footprints(&footprints, trace, task.batch, &tasks);
    return footprints;
}

static struct sharing *list_sharings(const struct trace *trace, struct party a, struct party b)
{
    struct footprints of_a = footprints_of(trace, a), of_b = footprints_of(trace, b);
    struct access_pair *pairs = NULL;
    find_shared_data(&of_a, a.task, &of_b, b.task, &pairs);
    struct sharing *all = NULL, *merged = NULL;
    FOR_EACH (pair, pairs) {
        bool is_vague = pair->first->unknown || pair->second->unknown;
        struct finding sample = hazard_between(pair->first, pair->second, a.batch, b.batch,
                                               pair->is_certain ? DOUBT_NONE
                                               : is_vague       ? DOUBT_UNKNOWN_REGION
                                                                : DOUBT_TOO_MANY_RUNS);
        uint64_t place = pair->first->is_cell ? (uint64_t)sample.slot : access_allocation(trace, pair->first).begin;
        arrput(all, ((struct sharing){sample, place, 0}));
    }
    if (all)
        qsort(all, arrlenu(all), sizeof *all, by_sharing_then_address);
    FOR_EACH (sharing, all) {
        if (!merged || compare_sharings(&arrlast(merged), sharing) != 0)
            arrput(merged, *sharing);
        add_finding_cells(trace, &sharing->sample, &arrlast(merged).sample.cells);
        arrlast(merged).pair_count++;
    }
    return merged;
}

static void print_sharing(struct explainer *explainer, struct sharing *sharing)
{
    const struct trace *trace = explainer->trace;
    struct finding *sample = &sharing->sample;
    name_slot(trace, sample);
    const depv_finding *described = describe_data(&explainer->describer, trace, sample);
    bool names_cells = arrlenu(explainer->describer.cell_runs) > 0;
    char *line = NULL;
    text_add(&line, described->headline);
    if (names_cells && !sample->first_access->is_cell)
        text_printf(&line, ", in the memory at 0x%" PRIx64, sharing->place);
    if (!names_cells && sharing->pair_count > 1)
        text_printf(&line, ", in the first of %zu overlapping pairs of rows", sharing->pair_count);
    print_line(explainer->console.file, "%s %s%s", sample->doubt ? "they may share" : "they share", line,
               kinds_conflict(sample->first_access, sample->second_access) ? "" : ", which needs no order");
    print_both_tasks(explainer->console, described);
    arrfree(line);
}

/* Returns whether any of it conflicts. */
static bool print_shared_data(struct explainer *explainer, struct party a, struct party b)
{
    FILE *file = explainer->console.file;
    struct sharing *sharings = list_sharings(explainer->trace, a, b);
    bool conflicts = false;
    fputs(sharings ? "\n" : "\nthey share no data\n", file);
    for (size_t i = 0; i < arrlenu(sharings); i++) {
        conflicts |= kinds_conflict(sharings[i].sample.first_access, sharings[i].sample.second_access);
        if (i < explainer->most_lines)
            print_sharing(explainer, &sharings[i]);
    }
    if (arrlenu(sharings) > explainer->most_lines)
        print_line(file, LEFT_OUT, arrlenu(sharings) - explainer->most_lines);
    return conflicts;
}

/* What the check says of these two, whether or not a report on the whole trace needs to name them. */
static bool print_findings_of(struct explainer *explainer, struct party a, struct party b)
{
    const struct outcome *outcome = &explainer->outcome;
    size_t count = 0;
    FOR_EACH (finding, outcome->findings) {
        struct topic topic = finding_topic(explainer->trace, finding);
        const struct party both[] = {a, b};
        if (!is_of_pair(NULL, topic.first, both) || !is_of_pair(NULL, topic.second, both) ||
            count++ >= explainer->most_lines)
            continue;
        const depv_finding *described =
            describe_finding(&explainer->describer, outcome, (size_t)(finding - outcome->findings));
        fputs(count == 1 && finding->first_access ? "\nthey conflict in no order\n" : "\n", explainer->console.file);
        print_line(explainer->console.file, "%s: %s", depv_level_name(described->level), described->headline);
        print_line(explainer->console.file, "  %s", described->advice);
    }
    if (count > explainer->most_lines)
        print_line(explainer->console.file, LEFT_OUT, count - explainer->most_lines);
    return count > 0;
}

static struct hop *path_between(struct paths *paths, struct party from, struct party to)
{
    return shortest_path(paths, graph_node(&paths->graph, from.batch, from.task),
                         graph_node(&paths->graph, to.batch, to.task));
}

/* Two tasks of one stretch, of which `first` is not the later in replay order. Returns whether they are ordered. */
static bool print_order(struct explainer *explainer, struct party first, struct party second, bool comes_before)
{
    FILE *file = explainer->console.file;
    const struct trace *trace = explainer->trace;
    struct paths *paths = &explainer->paths;
    bool is_stuck = graph_position(&paths->graph, first.batch, first.task) >= paths->graph.first_stuck;
    paths_link(paths);
    const struct hop *there = path_between(paths, first, second);
    const struct hop *back = is_stuck ? path_between(paths, second, first) : NULL;
    if (comes_before && !there && !back) {
        paths->takes_any_update = true;
        there = path_between(paths, first, second);
    }
    char *where = NULL;
    text_add(&where, first.batch == second.batch ? "in " : "");
    if (first.batch == second.batch) {
        add_batch_text(&where, trace, first.batch);
        text_add(&where, ", ");
    }
    const char *one = task_text(trace, first, second), *other = task_text(trace, second, first);
    size_t length = arrlenu(there ? there : back);
    if (there && back) {
        print_line(file, "CYCLE: %s%s and %s each wait for the other", where, one, other);
        print_path(explainer, first, there);
        print_path(explainer, second, back);
    } else if (there || back) {
        print_line(file, "ORDERED: %s%s runs before %s, by a path of %zu edge%s", where, there ? one : other,
                   there ? other : one, length, length == 1 ? "" : "s");
        print_path(explainer, there ? first : second, there ? there : back);
    } else {
        if (comes_before)
            print_line(file, "ORDERED: %s%s runs before %s", where, one, other);
        else
            print_line(file, "UNORDERED: %sno path leads from %s to %s, or back", where, one, other);
        print_party(explainer, NULL, first);
        print_party(explainer, NULL, second);
    }
    return there || back || comes_before;
}

void explain_pair(struct explainer *explainer, struct party a, struct party b)
{
    FILE *file = explainer->console.file;
    const struct trace *trace = explainer->trace;
    struct stretch stretch = stretch_around(trace, a.batch);
    if (b.batch - stretch.first_batch >= stretch.batch_count) {
        struct party first = a.batch < b.batch ? a : b, second = a.batch < b.batch ? b : a;
        print_line(file, "ORDERED: batch %u finishes before batch %u starts", trace->batches[first.batch].seq,
                   trace->batches[second.batch].seq);
        print_party(explainer, "from", first);
        print_party(explainer, "-> barrier", second);
        print_shared_data(explainer, first, second);
        return;
    }
    const struct graph *graph = &explainer->paths.graph;
    paths_place_stretch(&explainer->paths, trace, stretch);
    uint32_t of_a = graph_position(graph, a.batch, a.task), of_b = graph_position(graph, b.batch, b.task);
    struct party first = of_b < of_a ? b : a, second = of_b < of_a ? a : b;
    struct reach reach = {0};
    reach_start(&reach, graph, trace->jobs);
    reach_ask(&reach, LESSER(of_a, of_b), GREATER(of_a, of_b));
    bool are_ordered = print_order(explainer, first, second, *reach_answer(&reach));
    bool conflict = print_shared_data(explainer, first, second);
    if (!print_findings_of(explainer, a, b) && conflict && !are_ordered)
        fprintf(file, "\n%s\n",
                explainer->outcome.coverage.suppressed
                    ? "their hazard is suppressed"
                    : "that is no hazard: they hold the same lock or synchronise on chip, or their updates commute");
}
