#include "check/regions/footprints.h"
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

static void print_step(struct explainer *explainer, const char *lead, struct placed_task task)
{
    depv_finding_task described =
        describe_task(&explainer->describer.first, explainer->trace, task.batch, task.id, NULL);
    struct party party = {(uint32_t)task.batch, task.id, NULL};
    print_task(explainer->console, lead, &described,
               describe_place(&explainer->describer.first, explainer->trace, party, &described), 0);
}

static void print_path(struct explainer *explainer, struct placed_task from, const struct hop *path)
{
    size_t length = arrlenu(path), shown = LESSER(length, explainer->most_lines), head = shown / 2;
    print_step(explainer, "from", from);
    for (size_t i = 0; i < length; i++) {
        if (i == head && shown < length) {
            print_line(explainer->console.file, LEFT_OUT, length - shown);
            i += length - shown;
        }
        print_step(explainer, mem_printf("-> %s", explainer->trace->edge_kinds[path[i].kind]),
                   (struct placed_task){from.batch, graph_task(&explainer->paths->graph, path[i].node)});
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

static struct footprints footprints_of(const struct trace *trace, struct placed_task task)
{
    struct key_index tasks = {.low_bits = trace->op_bits};
    key_index_add(&tasks, (uint64_t)task.id);
    key_index_seal(&tasks);
    struct footprints footprints = {0};
    index_footprints(&footprints, trace, task.batch, &tasks);
    return footprints;
}

static struct sharing *list_sharings(const struct trace *trace, struct placed_task a, struct placed_task b)
{
    struct footprints of_a = footprints_of(trace, a), of_b = footprints_of(trace, b);
    struct access_pair *pairs = NULL;
    find_shared_data(&of_a, a.id, &of_b, b.id, &pairs);
    struct sharing *all = NULL, *merged = NULL;
    FOR_EACH (pair, pairs) {
        struct finding sample = hazard_between(pair->first, pair->second, (uint32_t)a.batch, (uint32_t)b.batch,
                                               pair->first->unknown || pair->second->unknown ? DOUBT_UNKNOWN_REGION
                                               : pair->is_certain                            ? DOUBT_NONE
                                                                                             : DOUBT_TOO_MANY_RUNS);
        uint64_t place = pair->first->is_cell ? (uint64_t)sample.slot : access_allocation(trace, pair->first).begin;
        arrput(all, ((struct sharing){sample, place, 0}));
    }
    if (all)
        qsort(all, arrlenu(all), sizeof *all, by_sharing_then_address);
    FOR_EACH (sharing, all) {
        if (!merged || compare_sharings(&arrlast(merged), sharing) != 0)
            arrput(merged, *sharing);
        add_finding_cells(&sharing->sample, &arrlast(merged).sample.cells);
        arrlast(merged).pair_count++;
    }
    return merged;
}

static void print_sharing(struct explainer *explainer, struct slot_guesser *guesser, struct sharing *sharing)
{
    const struct trace *trace = explainer->trace;
    struct finding *sample = &sharing->sample;
    if (trace->cells_only_name_data)
        sample->slot = guess_slot(guesser, trace, (struct placed_access){sample->first_access, sample->first_batch},
                                  (struct placed_access){sample->second_access, sample->batch}, &sample->cells);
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
static bool print_shared_data(struct explainer *explainer, struct placed_task a, struct placed_task b)
{
    FILE *file = explainer->console.file;
    struct sharing *sharings = list_sharings(explainer->trace, a, b);
    struct slot_guesser guesser = {0};
    bool conflicts = false;
    fputs(sharings ? "\n" : "\nthey share no data\n", file);
    for (size_t i = 0; i < arrlenu(sharings); i++) {
        conflicts |= kinds_conflict(sharings[i].sample.first_access, sharings[i].sample.second_access);
        if (i < explainer->most_lines)
            print_sharing(explainer, &guesser, &sharings[i]);
    }
    if (arrlenu(sharings) > explainer->most_lines)
        print_line(file, LEFT_OUT, arrlenu(sharings) - explainer->most_lines);
    return conflicts;
}

static void print_unordered(struct explainer *explainer, struct placed_task a, struct placed_task b)
{
    FILE *file = explainer->console.file;
    print_step(explainer, NULL, a);
    print_step(explainer, NULL, b);
    bool conflicts = print_shared_data(explainer, a, b);
    if (a.batch == b.batch && are_wrap_mates(explainer->trace, a.batch, a.id, b.id))
        fputs("\nthey share a wrap, so they synchronise on chip and need no edge\n", file);
    else if (conflicts)
        fputs("\nthey conflict in no order; 'depverify check' weighs that, and names the fix\n", file);
}

static struct hop *path_between(struct paths *paths, struct placed_task from, struct placed_task to)
{
    return shortest_path(paths, graph_node(&paths->graph, from.batch, from.id),
                         graph_node(&paths->graph, to.batch, to.id));
}

void explain_order(struct explainer *explainer, int64_t a, int64_t b)
{
    FILE *file = explainer->console.file;
    const struct graph *graph = &explainer->paths->graph;
    size_t batch = graph->stretch.first_batch;
    bool b_is_earlier = graph_position(graph, batch, b) < graph_position(graph, batch, a);
    struct placed_task first = {batch, b_is_earlier ? b : a}, second = {batch, b_is_earlier ? a : b};
    paths_link(explainer->paths);
    const struct hop *there = path_between(explainer->paths, first, second), *back = NULL;
    /* Only a cycle leaves both without a place in replay order. */
    if (graph_position(graph, batch, first.id) == NO_POSITION)
        back = path_between(explainer->paths, second, first);

    char *where = NULL;
    add_batch_text(&where, explainer->trace, batch);
    if (there && back) {
        print_line(file, "CYCLE: in %s, tasks %" PRId64 " and %" PRId64 " each wait for the other", where, a, b);
        print_path(explainer, first, there);
        print_path(explainer, second, back);
        print_shared_data(explainer, first, second);
    } else if (there || back) {
        struct placed_task from = there ? first : second, to = there ? second : first;
        size_t length = arrlenu(there ? there : back);
        print_line(file, "ORDERED: in %s, task %" PRId64 " runs before task %" PRId64 ", by a path of %zu edge%s",
                   where, from.id, to.id, length, length == 1 ? "" : "s");
        print_path(explainer, from, there ? there : back);
        print_shared_data(explainer, from, to);
    } else {
        print_line(file, "UNORDERED: in %s, no path leads from task %" PRId64 " to task %" PRId64 ", or back", where,
                   first.id, second.id);
        print_unordered(explainer, first, second);
    }
}

void explain_batch_order(struct explainer *explainer, struct placed_task a, struct placed_task b)
{
    FILE *file = explainer->console.file;
    uint32_t earlier = explainer->trace->batches[a.batch].seq, later = explainer->trace->batches[b.batch].seq;
    FOR_EACH (stretch, explainer->stretches)
        if (stretch->first_batch <= a.batch && b.batch < stretch->first_batch + stretch->batch_count &&
            explainer->trace->batches[a.batch].lane != explainer->trace->batches[b.batch].lane) {
            print_line(file, "UNORDERED: batches %u and %u ran on different lanes", earlier, later);
            print_unordered(explainer, a, b);
            return;
        }
    print_line(file, "ORDERED: batch %u finishes before batch %u starts", earlier, later);
    print_step(explainer, "from", a);
    print_step(explainer, "-> barrier", b);
    print_shared_data(explainer, a, b);
}
