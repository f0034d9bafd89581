#include "report/dot.h"

#include "check/regions/footprints.h"
#include "check/stretches.h"
#include "report/describe.h"
#include "report/markup.h"
#include "report/picture.h"

#include <inttypes.h>

enum { MOST_AROUND = 200, MOST_BY_SIGNALS = 16, MOST_WITH_EDGE_LABELS = 60, LONGEST_NAME = 200 };

#define MISSING_COLOUR "#d1242f"
#define SIGNAL_COLOUR "#1a7f37"
#define IDLE_COLOUR "#a0a7b0"

static const struct {
    const char *name, *colour;
} dependences[] = {[DEPV_RULE_READ_BEFORE_WRITE] = {"read after write", "#0072b2"},
                   [DEPV_RULE_WRITE_AFTER_READ] = {"write after read", "#e69f00"},
                   [DEPV_RULE_WRITE_AFTER_WRITE] = {"write after write", "#9b4dca"}};

struct plot {
    FILE *file;
    const struct drawing *drawing;
    const struct trace *trace;
    size_t batch;
    struct key_index tasks; /* those that are drawn */
    bool is_cut;
    struct footprints footprints;
    struct access_pair *pairs;
    struct task_texts texts;
};

/* Graphviz takes XML's entities, and gives a backslash meanings of its own. */
static void write_label_text(FILE *file, const char *string)
{
    int length = (int)whole_characters_within(string, LONGEST_NAME);
    char *shown = mem_printf("%.*s%s", length, string, string[length] ? "..." : ""), *markup = NULL;
    text_add_markup(&markup, shown);
    FOR_EACH (byte, markup) {
        if (*byte == '\\')
            fputc('\\', file);
        fputc(*byte, file);
    }
    mem_free(shown);
    arrfree(markup);
}

static void choose_tasks_around(struct plot *plot)
{
    struct paths *paths = plot->drawing->paths;
    bool *is_chosen = NEW_ZEROED(bool, paths->graph.node_count);
    uint32_t *chosen = NULL;
    FOR_EACH (centre, plot->drawing->centres) {
        arrput(chosen, *centre);
        is_chosen[*centre] = true;
    }
    for (size_t depth = 0, next = 0; depth < plot->drawing->depth && next < arrlenu(chosen); depth++)
        for (size_t end = arrlenu(chosen); next < end; next++)
            for (enum side side = BEFORE; side <= AFTER; side++) {
                /* One task's crowd must leave room for the neighbours of the others. */
                const struct hop *hops = neighbours_of(paths, chosen[next], side, MOST_AROUND / 4);
                plot->is_cut |= paths->is_cut;
                FOR_EACH (hop, hops) {
                    plot->is_cut |= !is_chosen[hop->node] && arrlenu(chosen) >= MOST_AROUND;
                    if (!is_chosen[hop->node] && arrlenu(chosen) < MOST_AROUND)
                        arrput(chosen, hop->node);
                    is_chosen[hop->node] = true;
                }
            }
    FOR_EACH (node, chosen)
        key_index_add(&plot->tasks, (uint64_t)graph_task(&paths->graph, *node));
}

static void choose_tasks(struct plot *plot)
{
    const struct paths *paths = plot->drawing->paths;
    if (arrlenu(plot->drawing->centres))
        choose_tasks_around(plot);
    else
        for (uint32_t node = paths->first_task; node < paths->graph.node_count; node++)
            key_index_add(&plot->tasks, (uint64_t)graph_task(&paths->graph, node));
    key_index_seal(&plot->tasks);
}

static bool is_drawn(const struct plot *plot, int64_t task)
{
    return key_index_rank(&plot->tasks, (uint64_t)task) != NO_RANK;
}

static void write_label_line(FILE *file, const char *text)
{
    fputs(*text ? "\\n" : "", file);
    write_label_text(file, text);
}

static const char *place_of_batch(const struct trace *trace, size_t batch)
{
    char *text = NULL;
    add_batch_text(&text, trace, batch);
    return text;
}

static void write_node(const struct plot *plot, size_t batch, int64_t id)
{
    if (batch != plot->batch)
        fprintf(plot->file, "b%zu", batch);
    fprintf(plot->file, "t%" PRId64, id);
}

static void write_task(struct plot *plot, size_t batch, int64_t id)
{
    depv_finding_task task = describe_task(&plot->texts, plot->trace, batch, id, NULL);
    const char *stream = describe_place(&plot->texts, plot->trace, (struct party){(uint32_t)batch, id}, &task)->stream;
    fputs("  ", plot->file);
    write_node(plot, batch, id);
    fputs(" [label=\"", plot->file);
    write_label_text(plot->file, task.name);
    fprintf(plot->file, "\\ntask %" PRId64 "%s", id, *stream ? " on " : "");
    write_label_text(plot->file, stream);
    write_label_line(plot->file, task.source);
    write_label_line(plot->file, batch != plot->batch ? place_of_batch(plot->trace, batch) : "");
    fputs(batch != plot->batch ? "\", style=\"rounded,dashed\"];\n" : "\"];\n", plot->file);
}

/* A bit for each rule that would be broken if nothing ordered the two. */
static unsigned dependences_between(struct plot *plot, int64_t from, int64_t to)
{
    unsigned rules = 0;
    find_shared_data(&plot->footprints, from, &plot->footprints, to, &plot->pairs);
    FOR_EACH (pair, plot->pairs)
        if (kinds_conflict(pair->first, pair->second))
            rules |= 1U << hazard_rule(pair->first, pair->second);
    return rules;
}

/* Labels make the layout of a large graph far slower. */
static const char *kind_attribute(const struct plot *plot)
{
    return arrlenu(plot->tasks.keys) <= MOST_WITH_EDGE_LABELS ? "label" : "tooltip";
}

static void write_edge(struct plot *plot, int64_t from, int64_t to, const char *kind)
{
    unsigned rules = dependences_between(plot, from, to);
    fprintf(plot->file, "  t%" PRId64 " -> t%" PRId64 " [color=\"%s", from, to, rules ? "" : IDLE_COLOUR);
    for (size_t rule = 0; rule < COUNT_OF(dependences); rule++)
        if (rules >> rule & 1)
            fprintf(plot->file, "%s%s", dependences[rule].colour, rules >> rule > 1 ? ":" : "");
    fprintf(plot->file, "\", %s=\"", kind_attribute(plot));
    write_label_text(plot->file, kind);
    fputs("\"];\n", plot->file);
}

static void write_edges_after(struct plot *plot, int64_t task)
{
    struct paths *paths = plot->drawing->paths;
    uint32_t node = graph_node(&paths->graph, plot->batch, task);
    FOR_EACH (hop, neighbours_of(paths, node, AFTER, most_neighbours_in_walk(paths, node)))
        if (is_drawn(plot, graph_task(&paths->graph, hop->node)))
            write_edge(plot, task, graph_task(&paths->graph, hop->node), plot->trace->edge_kinds[hop->kind]);
    plot->is_cut |= paths->is_cut;
}

/* One end may lie in another batch, as it does between two ranks. False if an end in this batch is not drawn. */
static bool open_edge(struct plot *plot, struct party from, struct party to)
{
    bool has_from = from.batch == plot->batch, has_to = to.batch == plot->batch;
    if (!(has_from || has_to) || (has_from && !is_drawn(plot, from.task)) || (has_to && !is_drawn(plot, to.task)))
        return false;
    if (has_from != has_to)
        write_task(plot, has_from ? to.batch : from.batch, has_from ? to.task : from.task);
    fputs("  ", plot->file);
    write_node(plot, from.batch, from.task);
    fputs(" -> ", plot->file);
    write_node(plot, to.batch, to.task);
    return true;
}

/* An edge within the batch is written once, by the task that waits. */
static void write_signals_of(struct plot *plot, struct paths *paths, struct party own, enum side side)
{
    const struct graph *graph = &paths->graph;
    FOR_EACH (hop, neighbours_of(paths, graph_node(graph, own.batch, own.task), side, MOST_BY_SIGNALS)) {
        struct party other = {graph_batch(graph, hop->node), graph_task(graph, hop->node), NULL};
        if (!hop->use || (side == AFTER && other.batch == own.batch))
            continue;
        if (side == BEFORE ? open_edge(plot, other, own) : open_edge(plot, own, other))
            fprintf(plot->file, " [color=\"" SIGNAL_COLOUR "\", %s=\"%s\"];\n", kind_attribute(plot),
                    hop_kind(paths, hop));
    }
    plot->is_cut |= paths->is_cut;
}

static void write_signals(struct plot *plot)
{
    struct paths paths = {0};
    paths_place_stretch(&paths, plot->trace, stretch_around(plot->trace, plot->batch));
    paths_link(&paths);
    FOR_EACH (task, plot->tasks.keys)
        for (enum side side = BEFORE; side <= AFTER; side++)
            write_signals_of(plot, &paths, (struct party){(uint32_t)plot->batch, (int64_t)*task, NULL}, side);
}

static bool has_same_tasks(const struct finding *a, const struct finding *b)
{
    return first_task(a) == first_task(b) && second_task(a) == second_task(b) && a->first_batch == b->first_batch &&
           a->batch == b->batch;
}

/* Findings with the same two tasks follow each other. */
static void write_missing_edges(struct plot *plot)
{
    const struct finding *last = NULL;
    FOR_EACH (finding, plot->drawing->outcome->findings) {
        if (!lacks_order(finding) || (last && has_same_tasks(last, finding)))
            continue;
        last = finding;
        if (open_edge(plot, (struct party){finding->first_batch, first_task(finding), NULL},
                      (struct party){finding->batch, second_task(finding), NULL}))
            fprintf(plot->file, " [style=dashed, penwidth=2, color=\"" MISSING_COLOUR "\", tooltip=\"%s\"];\n",
                    depv_rule_name(finding->rule));
    }
}

static void write_legend(const struct plot *plot)
{
    fprintf(plot->file, "  label=<<b>%s</b>: %zu of %u tasks%s<br/>", place_of_batch(plot->trace, plot->batch),
            arrlenu(plot->tasks.keys), plot->drawing->paths->graph.task_count,
            plot->is_cut ? "; some neighbours are left out" : "");
    for (size_t rule = 0; rule < COUNT_OF(dependences); rule++)
        fprintf(plot->file, "<font color=\"%s\">%s</font>, ", dependences[rule].colour, dependences[rule].name);
    if (plot->trace->signal_uses.row_count)
        fputs("<font color=\"" SIGNAL_COLOUR "\">signal</font>, ", plot->file);
    fputs("<font color=\"" IDLE_COLOUR "\">no data of its own</font>, <font color=\"" MISSING_COLOUR
          "\">missing (dashed)</font>>;\n",
          plot->file);
}

void write_dot(FILE *file, struct drawing *drawing)
{
    const struct graph *graph = &drawing->paths->graph;
    struct plot plot = {file, drawing, graph->trace, graph->stretch.first_batch, {.low_bits = graph->trace->op_bits}};
    choose_tasks(&plot);
    index_footprints(&plot.footprints, plot.trace, plot.batch, &plot.tasks);
    fputs("digraph depverify {\n"
          "  rankdir=LR; labelloc=t; fontname=\"sans-serif\";\n"
          "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", color=\"#8c959f\", "
          "fontname=\"sans-serif\", fontsize=11];\n"
          "  edge [fontname=\"sans-serif\", fontsize=9, fontcolor=\"#57606a\"];\n",
          file);
    FOR_EACH (task, plot.tasks.keys)
        write_task(&plot, plot.batch, (int64_t)*task);
    FOR_EACH (centre, drawing->centres)
        fprintf(file, "  t%" PRId64 " [fillcolor=\"#fff3bf\", penwidth=2];\n", graph_task(graph, *centre));
    FOR_EACH (task, plot.tasks.keys) {
        write_edges_after(&plot, (int64_t)*task);
        report_progress("drawing", (size_t)(task - plot.tasks.keys), arrlenu(plot.tasks.keys));
    }
    if (plot.trace->signal_uses.row_count)
        write_signals(&plot);
    write_missing_edges(&plot);
    write_legend(&plot);
    fputs("}\n", file);
    drawing->task_count = arrlenu(plot.tasks.keys);
}
