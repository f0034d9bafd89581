#include "check/stretches.h"
#include "report/explain.h"
#include "report/safe_text.h"
#include "trace/names.h"

#include <inttypes.h>

/* An access that a finding is about, and the other side of that finding. */
struct mark {
    uint64_t key;
    const struct finding *finding;
    struct party own, other;
};

struct use {
    uint64_t order;
    struct party party;
    const struct mark *mark; /* may be NULL */
};

struct history {
    struct explainer *explainer;
    const struct spot *spot;
    struct mark *marks; /* sorted */
    struct use *uses;
    size_t count, unordered;
};

static bool has_name(const struct trace *trace, struct party party, const char *name)
{
    const char *own = tensor_of(trace, party);
    const struct shared_range *shared = buffer_of(trace, party).shared;
    char key[sizeof "18446744073709551615"];
    return (own && !strcmp(own, name)) ||
           (shared && snprintf(key, sizeof key, "%" PRIu64, shared->key) > 0 && !strcmp(key, name));
}

static bool is_in_tensor(const struct trace *trace, struct party party, const struct spot *spot)
{
    struct buffer buffer = buffer_of(trace, party);
    if (!has_name(trace, party, spot->tensor))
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

static bool bears_on_spot(const struct trace *trace, struct party party, const void *question)
{
    const struct spot *spot = question;
    /* Where cell rows only name data, the hazards on a slot are those of its memory rows. */
    if (spot->is_cell && trace->cells_only_name_data)
        return slot_of(trace, party) == slot_at(spot);
    /* The bytes of a named range may go by another name too. */
    bool may_be_alias = spot->tensor && rank_trace(trace, party.batch)->ranges && !has_name(trace, party, spot->tensor);
    return may_be_alias || is_on_spot(trace, party, spot);
}

void check_spot(struct explainer *explainer, const struct spot *spot)
{
    check_only(explainer, bears_on_spot, spot);
}

static uint64_t key_of(struct party party)
{
    return (uint64_t)party.batch << 48 ^ (uint64_t)party.task;
}

/* Of a hazard it is the second access that is marked, and of a use after free the only one. */
static void list_marks(struct history *history)
{
    const struct outcome *outcome = &history->explainer->outcome;
    FOR_EACH (finding, outcome->findings) {
        struct topic topic = finding_topic(outcome->trace, finding);
        struct party own = topic.second.access ? topic.second : topic.first;
        struct party other = topic.second.access ? topic.first : topic.second;
        if (own.access && other.task != NO_TASK)
            arrput(history->marks, ((struct mark){key_of(own), finding, own, other}));
    }
    sort_records(history->marks, arrlenu(history->marks), sizeof *history->marks, leading_key, NULL);
}

static bool has_cell(const struct finding *finding, const struct spot *spot)
{
    bool found = !finding->cells || spot->region.span > 1;
    FOR_EACH (run, finding->cells)
        found |= run->first <= (uint32_t)spot->region.begin && (uint32_t)spot->region.begin <= run->last;
    return found;
}

static const struct mark *mark_of(const struct history *history, struct party party)
{
    const struct mark *marks = history->marks;
    size_t count = arrlenu(marks);
    for (size_t i = lower_bound(marks, count, sizeof *marks, key_of(party)); i < count && marks[i].key == key_of(party);
         i++) {
        const struct access *marked = marks[i].own.access;
        bool is_its_cell_row = history->spot->is_cell && !marked->is_cell && marks[i].finding->first_access &&
                               has_cell(marks[i].finding, history->spot);
        if (marks[i].own.batch == party.batch &&
            (is_its_cell_row || (marked->is_cell == party.access->is_cell && marked->line == party.access->line)))
            return &marks[i];
    }
    return NULL;
}

static void add_use(struct history *history, struct party party)
{
    const struct trace *trace = history->explainer->trace;
    const struct party *last = arrlenu(history->uses) ? &arrlast(history->uses).party : NULL;
    if (last && last->batch == party.batch && last->access->is_cell == party.access->is_cell &&
        last->access->line == party.access->line)
        return;
    const struct mark *mark = party.access->touches_nothing ? NULL : mark_of(history, party);
    bool is_alias =
        history->spot->tensor && mark && mark->other.access && is_on_spot(trace, mark->other, history->spot);
    if (is_alias || is_on_spot(trace, party, history->spot))
        arrput(history->uses, ((struct use){0, party, mark}));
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
            FOR_EACH_ROW (const struct access, access, tables[i], batch)
                add_use(history, (struct party){batch, (int64_t)access->task, access});
}

/* As in a check, a task's reads come before its writes. */
static void order_uses(struct history *history)
{
    const struct graph *graph = &history->explainer->paths.graph;
    struct use *uses = history->uses;
    FOR_EACH (use, uses)
        use->order = (uint64_t)graph_position(graph, use->party.batch, use->party.task) << 2 | use->party.access->kind;
    sort_records(uses, arrlenu(uses), sizeof *uses, by_task, NULL);
    sort_records(uses, arrlenu(uses), sizeof *uses, leading_key, NULL);
}

static void print_mark(const struct explainer *explainer, const struct mark *mark)
{
    bool is_flaw = finding_flaw(mark->finding) != NULL;
    char *other = task_text(explainer->trace, mark->other, mark->own);
    print_line(explainer->console.file, "              UNORDERED: %s%s %s%s",
               is_flaw ? depv_rule_name(mark->finding->rule) : "", is_flaw ? ", with" : "nothing makes it wait for",
               other, mark->finding->is_warning ? ", which is only a warning" : "");
    arrfree(other);
}

static void print_use(struct history *history, const struct use *use)
{
    struct explainer *explainer = history->explainer;
    const struct graph *graph = &explainer->paths.graph;
    FILE *file = explainer->console.file;
    char *text = NULL;
    if (use == history->uses || use->party.batch != use[-1].party.batch) {
        add_batch_text(&text, explainer->trace, use->party.batch);
        print_line(file, "%s", text);
    }
    print_party(explainer, NULL, use->party);
    if (use->party.access->unknown)
        fputs("              perhaps: the trace does not say which part of its region it touches\n", file);
    if (!graph_finishes(graph, graph_node(graph, use->party.batch, use->party.task)))
        fputs("              on or after a cycle or a deadlock, so it never finishes\n", file);
    if (use->mark)
        print_mark(explainer, use->mark);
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
    list_marks(&history);
    for (size_t batch = spot->first_batch; batch < spot->end_batch;) {
        struct stretch stretch = stretch_around(explainer->trace, batch);
        batch = stretch.first_batch + stretch.batch_count;
        collect_uses(&history, stretch);
        if (!arrlenu(history.uses))
            continue;
        paths_place_stretch(&explainer->paths, explainer->trace, stretch);
        order_uses(&history);
        FOR_EACH (use, history.uses) {
            if (history.count++ < explainer->most_lines)
                print_use(&history, use);
            history.unordered += use->mark != NULL;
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
