#include "check/stretches.h"
#include "report/explain.h"
#include "report/safe_text.h"
#include "trace/names.h"

#include <inttypes.h>

struct use {
    uint64_t order;
    struct party party;
    bool is_held_up;
};

struct history {
    struct explainer *explainer;
    const struct spot *spot;
    struct use *uses;
    size_t count, unordered;
};

static bool is_in_tensor(const struct trace *trace, struct party party, const struct spot *spot)
{
    const char *name = tensor_of(trace, party);
    struct buffer buffer = buffer_of(trace, party);
    char key[sizeof "18446744073709551615"] = "";
    if (buffer.shared)
        snprintf(key, sizeof key, "%" PRIu64, buffer.shared->key);
    if (!(name && !strcmp(name, spot->tensor)) && !(*key && !strcmp(key, spot->tensor)))
        return false;
    if (party.access->is_cell)
        return !spot->region.span && !trace->cells_only_name_data;
    uint64_t origin = buffer.is_known ? buffer.origin : access_allocation(trace, party.access).begin;
    return !spot->region.span ||
           regions_overlap(access_region(trace, party.access), one_run(origin + spot->region.begin, 1),
                           MAX_COMPARED_RUNS, NULL) != APART;
}

static bool is_on_spot(const struct trace *trace, struct party party, const struct spot *spot)
{
    const struct access *access = party.access;
    if (access->touches_nothing || party.batch < spot->first_batch || party.batch >= spot->end_batch)
        return false;
    if (spot->tensor)
        return is_in_tensor(trace, party, spot);
    return access->is_cell == spot->is_cell && !access_shared_range(trace, access) &&
           regions_overlap(access_region(trace, access), spot->region, MAX_COMPARED_RUNS, NULL) != APART;
}

static int32_t slot_at(const struct spot *spot)
{
    return (int32_t)(spot->region.begin >> CELL_BITS);
}

/* Where cell rows only name data, the hazards on a slot are those of its memory rows. */
static bool bears_on_spot(const struct trace *trace, struct party party, const void *question)
{
    const struct spot *spot = question;
    return spot->is_cell && trace->cells_only_name_data ? slot_of(trace, party) == slot_at(spot)
                                                        : is_on_spot(trace, party, spot);
}

void check_spot(struct explainer *explainer, const struct spot *spot)
{
    check_only(explainer, bears_on_spot, spot);
}

static uint64_t by_task(const void *use, const void *context)
{
    (void)context;
    return (uint64_t)((const struct use *)use)->party.task;
}

static void collect_uses(struct history *history, struct stretch stretch)
{
    const struct trace *trace = history->explainer->trace;
    const struct table *tables[] = {&trace->cells, &trace->memory};
    arrclear(history->uses);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (uint32_t batch = stretch.first_batch; batch < stretch.first_batch + stretch.batch_count; batch++)
            FOR_EACH_ROW (const struct access, access, tables[i], batch) {
                struct party party = {batch, (int64_t)access->task, access};
                const struct party *last = arrlenu(history->uses) ? &arrlast(history->uses).party : NULL;
                bool is_same_row = last && last->batch == batch && last->access->is_cell == access->is_cell &&
                                   last->access->line == access->line;
                if (!is_same_row && is_on_spot(trace, party, history->spot))
                    arrput(history->uses, ((struct use){.party = party}));
            }
}

/* As in a check, a task's reads come before its writes. */
static void order_uses(struct history *history)
{
    const struct graph *graph = &history->explainer->paths.graph;
    struct use *uses = history->uses;
    FOR_EACH (use, uses) {
        uint32_t position = graph_position(graph, use->party.batch, use->party.task);
        use->order = (uint64_t)position << 2 | use->party.access->kind;
        use->is_held_up = position >= graph->first_stuck;
    }
    sort_records(uses, arrlenu(uses), sizeof *uses, by_task, NULL);
    sort_records(uses, arrlenu(uses), sizeof *uses, leading_key, NULL);
}

static bool is_before(const struct finding *finding, struct party party)
{
    return finding->batch != party.batch ? finding->batch < party.batch : second_task(finding) < party.task;
}

static bool has_cell(const struct finding *finding, const struct spot *spot)
{
    bool found = !finding->cells || spot->region.span > 1;
    FOR_EACH (run, finding->cells)
        found |= run->first <= (uint32_t)spot->region.begin && (uint32_t)spot->region.begin <= run->last;
    return found;
}

/* The hazard in which it is the second, or NULL. Findings are sorted by their second task. */
static const struct finding *hazard_of(const struct history *history, struct party party)
{
    const struct finding *finding = history->explainer->outcome.findings, *end = finding + arrlenu(finding);
    for (size_t count = arrlenu(finding); count > 0; count /= 2)
        finding += is_before(&finding[count / 2], party) ? count - count / 2 : 0;
    for (; finding < end && finding->batch == party.batch && second_task(finding) == party.task; finding++)
        if (finding->first_access && (finding->second_access->is_cell == party.access->is_cell
                                          ? finding->second_access->kind == party.access->kind
                                          : has_cell(finding, history->spot)))
            return finding;
    return NULL;
}

static void print_use(struct history *history, const struct use *use, const struct finding *hazard)
{
    struct explainer *explainer = history->explainer;
    FILE *file = explainer->console.file;
    char *text = NULL;
    if (use == history->uses || use->party.batch != use[-1].party.batch) {
        add_batch_text(&text, explainer->trace, use->party.batch);
        print_line(file, "%s", text);
    }
    print_party(explainer, NULL, use->party);
    if (use->party.access->unknown)
        fputs("              perhaps: the trace does not say which part of its region it touches\n", file);
    if (use->is_held_up)
        fputs("              on or after a cycle or a deadlock, so it never runs\n", file);
    text_reset(&text);
    if (hazard && hazard->first_batch != hazard->batch) {
        text_add(&text, " in ");
        add_batch_text(&text, explainer->trace, hazard->first_batch);
    }
    if (hazard)
        print_line(file, "              UNORDERED: nothing makes it wait for task %" PRId64 "%s%s", first_task(hazard),
                   text, hazard->is_warning ? ", which is only a warning" : "");
    arrfree(text);
}

static void print_summary(const struct history *history)
{
    const struct spot *spot = history->spot;
    const struct trace *trace = rank_trace(history->explainer->trace, spot->first_batch);
    char *text = NULL;
    text_add_count(&text, history->count, "access to ", "accesses to ");
    if (spot->tensor) {
        if (spot->region.span)
            text_printf(&text, "byte %" PRIu64 " of ", spot->region.begin);
        text_printf(&text, "'%s'", spot->tensor);
    } else if (spot->is_cell) {
        const char *name = slot_name(trace, slot_at(spot));
        if (spot->region.span == 1)
            text_printf(&text, "cell %u of ", (uint32_t)spot->region.begin);
        add_tensor_text(&text, trace, name ? name : "", slot_at(spot));
    } else {
        text_printf(&text, "byte 0x%" PRIx64, spot->region.begin);
    }
    if (history->unordered)
        text_printf(&text, ", %zu of them unordered", history->unordered);
    print_line(history->explainer->console.file, "%s", text);
}

void explain_history(struct explainer *explainer, const struct spot *spot)
{
    FILE *file = explainer->console.file;
    struct history history = {explainer, spot};
    for (size_t batch = spot->first_batch; batch < spot->end_batch;) {
        struct stretch stretch = stretch_around(explainer->trace, batch);
        batch = stretch.first_batch + stretch.batch_count;
        collect_uses(&history, stretch);
        if (!arrlenu(history.uses))
            continue;
        paths_place_stretch(&explainer->paths, explainer->trace, stretch);
        order_uses(&history);
        FOR_EACH (use, history.uses) {
            const struct finding *hazard = hazard_of(&history, use->party);
            if (history.count++ < explainer->most_lines)
                print_use(&history, use, hazard);
            history.unordered += hazard != NULL;
        }
    }
    if (history.count > explainer->most_lines)
        print_line(file, LEFT_OUT, history.count - explainer->most_lines);
    if (spot->is_cell && explainer->trace->cells_only_name_data)
        fputs("note: this trace's cell rows miss many reads, and log others as writes; --tensor and --address show its "
              "memory rows\n",
              file);
    print_summary(&history);
}
